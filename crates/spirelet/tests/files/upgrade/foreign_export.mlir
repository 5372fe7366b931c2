// RUN: export --allow-unregistered-dialect | import
#layout = #other.layout<sets = [<0, bindings = [<0, storage_buffer>]>]>
module attributes {other.targets = [#other.target<"vulkan", {a = 1}>]} {
  other.executable private @wrapped {
    other.variant public @spirv target(<"vulkan", {ukernels = "none"}>) {
      other.export public @main ordinal(0) layout(#layout) count(%device: !other.device) -> (index) {
        %c1 = arith.constant 1 : index
        other.return %c1 : index
      } attributes {size = [64 : index]}
      builtin.module {
        spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
          spirv.func @main() "None" attributes {other.info = #other.info<none>, tiling = #other.tiles<[8, 8]>} {
            spirv.Return
          }
          spirv.EntryPoint "GLCompute" @main
          spirv.ExecutionMode @main "LocalSize", 64, 1, 1
        }
      }
    }
  }
  func.func @host(%view: !other.buffer) {
    other.dispatch @wrapped::@spirv::@main[%view] : !other.buffer
    return
  }
}
