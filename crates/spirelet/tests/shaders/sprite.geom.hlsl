// Turns points into quads.
struct Point { float4 position : POSITION; float size : TEXCOORD0; };
struct Corner { float4 position : SV_Position; float2 uv : TEXCOORD0; uint layer : SV_RenderTargetArrayIndex; };

[maxvertexcount(4)]
void main(point Point input[1], uint id : SV_PrimitiveID, inout TriangleStream<Corner> stream) {
    for (uint i = 0; i < 4; ++i) {
        Corner corner;
        corner.uv = float2(i & 1, i >> 1);
        corner.position = input[0].position + float4((corner.uv - 0.5) * input[0].size, 0, 0);
        corner.layer = id % 6;
        stream.Append(corner);
    }
    stream.RestartStrip();
}
