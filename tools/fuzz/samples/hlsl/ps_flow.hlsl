int steps;
void halve(inout float x, out int odd, float by = 0.5) { odd = (int)x & 1; x *= by; }
float pick(int k) { for (;;) { if (k > 3) return 1; if (++k == 2) break; } return 0; }
float4 main(float4 at : SV_Position, bool front : SV_IsFrontFace, out float depth : SV_Depth) : SV_Target {
    float x = at.x; int odd = 0;
    [unroll(4)] for (int i = 0; i < 4; i++) { halve(x, odd); if (odd) continue; x += pick(i); }
    [loop] while (x > steps) x -= 2;
    do { x++; } while (x < 1 && !front);
    switch (odd + steps) { case 0: x = -x; case 1: case 2: break; default: discard; }
    [branch] if (x) x %= 3; else if (front || odd) x = (odd, steps);
    depth = front ? x : 0.5h;
    return x;
}
