typedef vector<float, 3> Color;
namespace shapes { struct Base { int kind; }; struct Disc : Base { float2 at[2]; float area() { return at[1].y * kind; } }; }
static const uint COUNT = (1u << 2) - 010 / 4;
static const float table[COUNT][2] = { { 1, 2 }, float2(3, 4) };
static matrix<int, 2, 3> cells = { 1, 2, 3, 4, 5, 6 };
[[vk::constant_id(1)]] const int mode = 2;
float weigh(float x) { return x; }
float weigh(int2 x) { return x.y; }
float4 main(nointerpolation uint id : ID) : SV_Target {
    shapes::Disc disc = (shapes::Disc)1;
    precise Color c = { table[id][1], disc.area(), weigh(cells[1].xz) };
    cells._m01_m12 ^= int2(id, mode);
    bool3 low = c < 0.5; min16float small = weigh(c.b); double wide = 1.0L;
    return float4(low ? c.zyx : small, wide + ((float2x2)cells)[id][0]);
}
