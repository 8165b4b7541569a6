template <typename T> T twice(T x) { return x + x; }
template <typename T> T larger(T a, T b) { return a > b ? a : b; }
template <typename T> void swap(inout T a, inout T b) { T t = a; a = b; b = t; }
template <typename T> void one(out T a) { a = (T)1; }
template <typename T, int N> T sum(vector<T, N> v) { T s = 0; for (int i = 0; i < N; i++) s += v[i]; return s; }
template <typename T, uint N> T last(T list[N]) { return list[N - 1]; }
template <typename T, int R, int C> int cells(matrix<T, R, C> m) { return R * 10 + C; }
template <typename T> int which(T x) { return 1; }
template <typename T, int N> int which(vector<T, N> x) { return N; }
template <> int which<uint>(uint x) { return 7; }
int which(bool x) { return 9; }
template <int N = 3> int factorial() { return N * factorial<N - 1>(); }
template <> int factorial<0>() { return 1; }
template <class To, class From> To convert(From x) { return (To)x; }

template <typename T, int N = 2> struct Stack {
    T items[N]; int size;
    static const int capacity = N;
    using Item = T;
    void push(T x) { items[size++] = x; }
    T operator[](int i) { return items[i]; }
    Stack<T, N> copy() { Stack other = this; return other; }
    static int bytes() { return sizeof(T) * N; }
    float flat() { return items[0].nothing; }  // valid for no T that is used, and never called
    template <typename U> U top() { return (U)items[size - 1]; }
};
template <typename T, int N> T bottom(Stack<T, N> s) { return s[0]; }
template <typename T> struct Rank { static const int value = 0; };
template <typename T, int N> struct Rank<vector<T, N> > { static const int value = N; };
template <> struct Rank<bool> { static const int value = -1; };
template <bool B, typename T = void> struct EnableIf {};
template <typename T> struct EnableIf<true, T> { typedef T type; };
template <typename T> typename EnableIf<(sizeof(T) > 4), int>::type wide(T x) { return 1; }
template <typename T> typename EnableIf<(sizeof(T) <= 4), int>::type wide(T x) { return 0; }

struct Complex {
    float re, im;
    Complex operator+(Complex o) { Complex r = { re + o.re, im + o.im }; return r; }
    Complex operator*(Complex o) { Complex r = { re * o.re - im * o.im, re * o.im + im * o.re }; return r; }
    Complex operator*(float k) { Complex r = { re * k, im * k }; return r; }
    Complex operator-() { return this * -1.0; }
    bool operator==(Complex o) { return re == o.re && im == o.im; }
    float operator()(float a, float b) { return a * re + b * im; }
    operator float() { return re * re + im * im; }
};
Complex operator*(float k, Complex c) { return c * k; }
static const Complex Z = { 1, 2 };

enum Kind { Air, Stone = 4, Sand, Last = Sand * 2, };
enum class Flags : uint { None, Lit = 1u << 31 };
enum { Slots = 3 };
int name(Kind k) { return 1; } int name(int k) { return 2; } int name(Flags f) { return 3; }
struct Packed { enum Side { Left, Right }; uint r : 8; int g : 4; uint : 4; Kind kind : 5; uint b : 12; float f; };

float4 case0() { return float4(twice(1.5), twice(int2(1, 2)), twice<int>(2.9)); }
float4 case1() { float x = 0.5; return larger(1, x) + larger(x, 0); }
float4 case2() { float2 a = 1, b = 2, c; swap(a, b); one(c); return float4(a, b + c); }
float4 case3() { int a[3] = { 4, 5, 6 }; return float4(sum(float3(1, 2, 3)), last(a), cells((float2x3)0), 0); }
float4 case4() { return float4(which(1.0), which(float3(1, 1, 1)), which(1u), which(true)); }
float4 case5() { return float4(factorial<4>(), factorial<>(), convert<int>(2.5), sizeof(Packed)); }
float4 case6() { Stack<float> s = (Stack<float>)0; s.push(1.5); s.push(2.5); return float4(bottom(s.copy()), s[1], s.top<int>(), 0); }
float4 case7() { Stack<Stack<int2, 3>> s = (Stack<Stack<int2, 3>>)7; return s[1][2].y + Stack<int2, 3>::bytes(); }
float4 case8() { Stack<int, 5>::Item n = 2.5; return float4(n, Stack<int, 5>::capacity, wide(1), wide(int2(1, 1))); }
float4 case9() { return float4(Rank<float>::value, Rank<uint3>::value, Rank<bool>::value, 0); }
float4 case10() { Complex c = Z * Z + -Z * 2.0, d = 3.0 * twice(Z); return float4(c.re, c.im, d.re, d.im); }
float4 case11() { Complex z = Z; return float4(z == Z, z(10, 1), (float)z, float(-z)); }
float4 case12() { float a[Slots] = { Air, Kind::Sand, Last }; return float4(a[0], a[1], a[2], (uint)Flags::Lit >> 31); }
float4 case13() { Kind k = Stone; switch (k) { case Stone: return float4(name(k), name(k + 1), name(Flags::None), Packed::Right); } return 0; }
float4 case14() { Packed p = { 300, -3, Sand, 9, 0.5 }; return float4(p.r, p.g, p.kind, p.b + p.f); }
float4 case15() { Packed p = (Packed)0; p.r = 255; p.r++; p.g = 7; p.g += 1; return float4(p.r, p.g, (uint)p, 0); }
float4 case16() { Packed p[] = { 1, 2, Air, 3, 4, 5, 6, Air, 7, 8 }; return float4(p[1].r, p[1].g, p[1].b, p[0].f); }
float4 main() : SV_Target { return case0() + case1() + case2() + case3() + case4() + case5() + case6() + case7() + case8() + case9() + case10() + case11() + case12() + case13() + case14() + case15() + case16(); }
