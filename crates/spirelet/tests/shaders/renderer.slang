// Several stages in one module, with interfaces, generics, pointers and parameter blocks.
interface IShape { float distanceTo(float3 at); }
struct Sphere : IShape { float4 shape; float distanceTo(float3 at) { return length(at - shape.xyz) - shape.w; } }
struct Node { Node* next; Sphere sphere; half weight; }
struct Material { Texture2D albedo; SamplerState filter; float4x4 transform; float3 tints[2]; }
struct Payload { float3 color; uint depth; }
struct Varying { float4 position : SV_Position; float2 uv; }

ParameterBlock<Material> material;
RaytracingAccelerationStructure world;
RWTexture2D<float4> frame;
RWStructuredBuffer<Atomic<uint>> counters;
Texture2D textures[];
[[vk::push_constant]] ConstantBuffer<Node*> first;
[SpecializationConstant] const int STEPS = 32;

Optional<float> march<S : IShape>(S shape, float3 origin, float3 direction) {
    float t = 0;
    for (int i = 0; i < STEPS; ++i) {
        float d = shape.distanceTo(origin + t * direction);
        if (d < 1e-3) return t;
        if (d > 100) break;
        t += d;
    }
    return none;
}

[shader("vertex")]
Varying vertexMain(uint id : SV_VertexID) {
    float2 uv = float2(id & 2, (id << 1) & 2);
    return { mul(material.transform, float4(uv * 2 - 1, 0, 1)), uv };
}

[shader("fragment")]
float4 fragmentMain(Varying input, nointerpolation uint image) : SV_Target {
    float4 color = material.albedo.Sample(material.filter, input.uv);
    Material copy = material;
    outer: for (Node* node = first; node != nullptr; node = node->next) {
        for (int side = 0; side < 2; ++side) {
            if (let t = march(node->sphere, float3(input.uv, side), float3(0, 0, 1))) {
                color.rgb += copy.tints[side] * t * node->weight;
                if (color.r > 1) break outer;
            }
        }
    }
    if (color.a == 0) discard;
    return color * textures[NonUniformResourceIndex(image)].Load(int3(int2(input.position.xy), 0));
}

[shader("compute")] [numthreads(8, 8, 1)]
void occlusion(uint3 id : SV_DispatchThreadID) {
    RayQuery<RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH> query;
    query.TraceRayInline(world, 0, 0xFF, { float3(id), 0.01, float3(0, 1, 0), 10 });
    while (query.Proceed()) query.CommitNonOpaqueTriangleHit();
    uint hits = WaveActiveCountBits(query.CommittedStatus() == COMMITTED_TRIANGLE_HIT);
    if (WaveIsFirstLane()) counters[0].add(hits);
    printf("%u hits\n", hits);
}

[shader("raygeneration")]
void generate() {
    Payload payload = {};
    TraceRay(world, 0, 0xFF, 0, 0, 0, { float3(DispatchRaysIndex()), 0, float3(0, 0, 1), 1e4 }, payload);
    frame[DispatchRaysIndex().xy] = float4(payload.color, 1);
}

[shader("closesthit")]
void shade(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {
    payload.color = float3(hit.barycentrics, RayTCurrent());
}

[shader("mesh")] [outputtopology("triangle")] [numthreads(3, 1, 1)]
void triangleMesh(uint id : SV_GroupIndex, out vertices Varying corners[3], out indices uint3 triangles[1]) {
    SetMeshOutputCounts(3, 1);
    corners[id] = { float4(id & 1, id >> 1, 0, 1), float2(id) };
    if (id == 0) triangles[0] = uint3(0, 1, 2);
}
