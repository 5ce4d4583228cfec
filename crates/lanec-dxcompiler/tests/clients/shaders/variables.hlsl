// PIX must show the same variables on each line for both compilers. DXC drops those that are unused.
RWStructuredBuffer<float> output;
static float total = 1;

struct Ball {
  float2 centre;
  uint hits;
};

float twice(float x) {
  float y = x * 2;
  return y + total;
}

[numthreads(1, 1, 1)] void main(uint index : SV_GroupIndex) {
  float2x2 turn = {output[0], output[1], output[2], output[3]};
  Ball ball = {output[4], output[5], index};
  bool is_far = ball.centre.x > 3;
  float weights[3];
  for (uint i = 0; i < 3; i++) {
    float scaled = twice(output[i]);
    weights[i] = scaled;
    total += scaled;
  }
  float2 moved = mul(turn, ball.centre);
  if (is_far) {
    output[0] = weights[ball.hits] + moved.x + moved.y;
  }
}
