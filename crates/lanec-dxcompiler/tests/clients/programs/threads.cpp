// Compiles and reflects on many threads at once, and then unloads the library.
//
//   threads LIBRARY COMPILATIONS THREADS
//
// Every output must equal that of one thread alone. It prints the memory in use at the end of each
// quarter of the run, in KiB.
#include "client.h"

#include <atomic>
#include <thread>
#include <unistd.h>

constexpr int kVariants = 50;

static const std::string kHeader = R"(
  struct Light { float3 direction; float power; };
  cbuffer Frame { Light lights[8]; float4x4 view; };
  Texture2D albedo;
  SamplerState smooth;
  float shade(float3 normal, Light light) { return saturate(dot(normal, light.direction)) * light.power; }

  // These make the header long enough for the library to keep what it has made of it.
  #define ONE(name) float name(float3 normal, int i) { return shade(normal.zyx, lights[i + 1]) * 0.5; }
  #define FOUR(name) ONE(name##0) ONE(name##1) ONE(name##2) ONE(name##3)
  #define SIXTEEN(name) FOUR(name##0) FOUR(name##1) FOUR(name##2) FOUR(name##3)
  SIXTEEN(near) SIXTEEN(far))";

static const std::string kShader = R"(
  #include "frame.hlsli"
  float4 main(float3 normal : NORMAL, float2 place : PLACE) : SV_Target {
    float sum = VARIANT;
    [unroll] for (int i = 0; i <= VARIANT % 8; i++) sum += shade(normal, lights[i]);
    return mul(view, albedo.Sample(smooth, place)) * sum BROKEN;
  })";

struct Handler : Counted<IDxcIncludeHandler> {
  IDxcBlob *header;

  HRESULT STDMETHODCALLTYPE LoadSource(LPCWSTR, IDxcBlob **found) override {
    return header->AddRef(), *found = header, S_OK;
  }
};

// Gives the object or the errors, and what reflection says. The objects go in no tidy order.
static std::string run(IDxcCompiler3 *shared, IDxcBlob *header, int number) {
  int variant = number % kVariants;
  auto own = create<IDxcCompiler3>(CLSID_DxcCompiler);
  Handler handler;
  handler.header = header;
  std::wstring define = L"-DVARIANT=" + std::to_wstring(variant);
  std::vector<LPCWSTR> line = {L"-Tps_6_0", define.c_str(), variant % 10 == 9 ? L"-DBROKEN=+" : L"-DBROKEN="};
  if (variant % 2) line.push_back(L"-spirv");
  auto result = compile(number % 3 ? shared : own, bufferOf(kShader), line, &handler);
  own.reset();
  auto blob = output(result, statusOf(result) == S_OK ? DXC_OUT_OBJECT : DXC_OUT_ERRORS);
  result.reset();
  std::string bytes = bytesOf(blob);
  if (variant % 2) return bytes;

  auto reader = create<IDxcContainerReflection>(CLSID_DxcContainerReflection);
  Ref<ID3D12ShaderReflection> shader;
  D3D12_SHADER_TYPE_DESC type;
  UINT32 part;
  OK(reader->Load(blob));
  blob.reset();
  OK(reader->FindFirstPartKind(DXC_PART_DXIL, &part));
  OK(reader->GetPartReflection(part, kShaderReflection, shader.untyped()));
  reader.reset();
  OK(shader->GetVariableByName("lights")->GetType()->GetDesc(&type));
  return bytes + type.Name;
}

static long residentKibibytes() {
  long all, resident;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * getpagesize() / 1024;
}

static void compare(int compilations, int threadCount) {
  auto compiler = create<IDxcCompiler3>(CLSID_DxcCompiler);
  Ref<IDxcBlobEncoding> header;
  OK(create<IDxcUtils>(CLSID_DxcUtils)->CreateBlob(kHeader.data(), kHeader.size(), 0, &header));
  std::vector<std::string> expected;
  for (int number = 0; number < std::min(kVariants, compilations); number++)
    expected.push_back(run(compiler, header, number));
  std::atomic<int> next = 0;
  std::vector<std::jthread> threads;
  for (int index = 0; index < threadCount; index++)
    threads.emplace_back([&] {
      for (int number; (number = next++) < compilations;) {
        REQUIRE(run(compiler, header, number) == expected[number % kVariants]);
        if ((number + 1) % (compilations / 4) == 0) printf("%ld\n", residentKibibytes());
      }
    });
}

int main(int, char **line) {
  load(line[1]);
  compare(atoi(line[2]), atoi(line[3]));
  REQUIRE(dlclose(library) == 0 && !dlopen(line[1], RTLD_NOW | RTLD_NOLOAD));
}
