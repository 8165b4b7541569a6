#include "common.hlsli"
#include <Common.hlsli>
#pragma pack_matrix(row_major)
#if defined(LEVEL) && (LEVEL % 3 == 1 ? 'a' : -1) > ~0 || !defined OTHER
#define GAIN 1.5e0f /* a comment */ \
    * 2
#elif LEVEL / 2
#error no
#else
#warning maybe
#endif
#line 40 "other.hlsl"
string title = NAME(a "b");
#undef NAME
float4 main() : SV_Target { JOIN(float, 2) v = SUM(GAIN, __LINE__, __COUNTER__); return v.xyxy; } // the end
