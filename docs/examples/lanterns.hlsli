// From 1 at a lamp to 0 at the end of its reach.
float Glow(float away, float reach)
{
    float left = 1 - away / reach;
    return pow(left, 2.5);
}
