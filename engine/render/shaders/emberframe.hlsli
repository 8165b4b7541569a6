// The one include for a game's own shader. The usual pixel shader has three steps:
//
//     Surface surface = ReadSurface(pixel);    // what the model or the terrain looks like here
//     float3 color = Shade(surface);           // sun, shadow, sky light and point lights
//     return Finish(color, surface);           // fog, exposure and encoding, as the target needs them
//
// StandardVS feeds it, with skinning, morph targets and instancing. ScreenVS feeds a post pass.
// The renderer sets the macros in capitals for each mesh and preset; one that it leaves out counts as 0.
// Private names begin with an underscore, so that a new one cannot collide with a name in a game's shader.
#ifndef EMBERFRAME_HLSLI
#define EMBERFRAME_HLSLI

#include "emberframe/frame.hlsli"
#include "emberframe/color.hlsli"
#include "emberframe/screen.hlsli"
#include "emberframe/vertex.hlsli"
#include "emberframe/surface.hlsli"
#include "emberframe/shadow.hlsli"
#include "emberframe/environment.hlsli"
#include "emberframe/lighting.hlsli"
#include "emberframe/project.hlsli"

#endif
