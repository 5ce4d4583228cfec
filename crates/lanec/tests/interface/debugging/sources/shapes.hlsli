struct Box {
    float2 size;
    int marks[2];

    float area() {
        float product = size.x * size.y;
        return product;
    }

    void grow(float amount) {
        size += amount;
    }
};

template <typename T>
T twice(T x) {
    T doubled = x + x;
    return doubled;
}
