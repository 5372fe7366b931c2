// Instanced vertices, with structs passed in and out.
struct Instance { float4x4 model; float3 tint; uint flags; };
struct Input { float3 position : POSITION; float3 normal : NORMAL; float2 uv : TEXCOORD0; };
struct Output {
    float4 position : SV_Position;
    float3 normal : NORMAL;
    nointerpolation float3 tint : COLOR0;
    float2 uv : TEXCOORD0;
    float clip : SV_ClipDistance0;
};
cbuffer Camera : register(b0) { row_major float4x4 viewProjection; float4 plane : packoffset(c5); };
StructuredBuffer<Instance> instances : register(t1);
static const float2 SWAY[3] = { float2(0, 0), float2(0.1, 0), float2(0, -0.1) };

Output main(Input input, uint id : SV_InstanceID) {
    Instance instance = instances[id];
    Output output = (Output)0;
    float4 world = mul(instance.model, float4(input.position, 1));
    [branch] if (instance.flags & 1) world.xz += SWAY[id % 3] * input.position.y;
    output.position = mul(world, viewProjection);
    output.normal = mul((float3x3)instance.model, input.normal);
    output.tint = instance.tint;
    output.uv = input.uv;
    output.clip = dot(plane, world);
    return output;
}
