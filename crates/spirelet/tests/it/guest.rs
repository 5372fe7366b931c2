//! The library as a guest in another program: its handles, stack, threads and analyses.

use std::sync::atomic::{AtomicU64, Ordering};

use spirelet::spirv::StorageClass;
use spirelet::{Attribute, Builder, Device, Kernel, Module, Result, RunOptions, Type, TypeKind};

const SQUARE: &str = r#"spirv.module Logical GLSL450 {
  spirv.func @square(%x: i32) -> i32 "None" {
    %unused = spirv.Not %x : i32
    %product = spirv.IMul %x, %x : i32
    spirv.ReturnValue %product : i32
  }
}"#;

#[test]
fn a_handle_of_an_equal_module_stands_for_nothing() -> Result<()> {
    let (mut mine, mut other) = (Module::from_text(SQUARE)?, Module::from_text(SQUARE)?);
    let op = other.ops_named("spirv.Not")[0];
    let (value, block) = (other.results(op)[0], other.block_of(op).unwrap());
    let [_, ty] = [mine.vector_type(Type::F32, 2)?, other.vector_type(Type::F32, 2)?];
    assert!(!mine.contains(op) && other.contains(op));
    assert_eq!((mine.op_name(op), mine.parent(op), mine.defining_op(value)), ("", None, None));
    assert!(mine.operands(op).is_empty() && mine.block_ops(block).is_empty());
    assert_eq!((mine.type_of(value), mine.type_kind(ty)), (Type::VOID, TypeKind::Other));
    let end = mine.ops_named("spirv.ReturnValue")[0];
    let refused = [
        mine.erase(op),
        mine.set_operand(end, 0, value),
        mine.set_attribute(end, "kind", ty),
        mine.effects(op).map(drop),
        mine.array_type(ty, 2, None).map(drop),
        mine.builder_before(op).not(1).map(drop),
        mine.builder_before(end).branch(block, &[]),
    ];
    for (number, outcome) in refused.into_iter().enumerate() {
        assert!(outcome.unwrap_err().message().ends_with("another module"), "case {number}");
    }
    assert_eq!(mine.to_text(), other.to_text());
    Ok(())
}

#[test]
fn a_clone_shares_only_the_handles_from_before_it() -> Result<()> {
    let mut first = Module::from_text(SQUARE)?;
    let end = first.ops_named("spirv.ReturnValue")[0];
    let mut second = first.clone();
    assert_eq!(second.ops(), first.ops());
    let added = [first.builder_before(end).not(1)?, second.builder_before(end).not(1)?];
    assert!(first.set_operand(end, 0, added[1]).is_err());
    assert!(second.set_operand(end, 0, added[0]).is_err());
    second.clone().set_operand(end, 0, added[1])
}

#[test]
fn an_erased_handle_is_an_error() -> Result<()> {
    let mut module = Module::from_text(SQUARE)?;
    let [op, end] = ["spirv.Not", "spirv.ReturnValue"].map(|name| module.ops_named(name)[0]);
    let (value, parameter) = (module.results(op)[0], module.operands(op)[0]);
    module.erase(op)?;
    assert_eq!((module.contains(op), module.op_name(op)), (false, "spirv.Not"));
    assert_eq!(module.users(parameter), module.ops_named("spirv.IMul"));
    let mut refused = vec![module.erase(op), module.move_before(op, end)];
    refused.push(module.set_operand(end, 0, value));
    module.erase(module.symbol("square").unwrap())?;
    refused.extend([module.set_attribute(end, "note", 1), module.set_value_name(parameter, "x")]);
    for (number, outcome) in refused.into_iter().enumerate() {
        assert!(outcome.unwrap_err().message().ends_with("has been erased"), "case {number}");
    }
    Ok(())
}

fn on_a_small_stack(work: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

fn nest(b: &mut Builder<'_>, depth: usize, flag: spirelet::Value) -> Result<()> {
    match depth {
        0 => b.break_(&[]),
        _ => b.if_then(flag, |b| nest(b, depth - 1, flag)),
    }
}

#[test]
fn control_flow_at_the_limit_fits_on_a_small_stack() -> Result<()> {
    on_a_small_stack(|| {
        let mut module = Module::new();
        module.builder().function("f", &[Type::BOOL], Type::VOID, |b, flag| {
            b.for_range(0, 2, [], |b, _, []| nest(b, 1021, flag[0]).map(|()| [])).map(drop)
        })?;
        module.to_words()?;

        let open = "spirv.mlir.selection {\nspirv.BranchConditional %c, ^then, ^merge\n^then:\n";
        let close = "spirv.Branch ^merge\n^merge:\nspirv.mlir.merge\n}\n";
        let [open, close] = [open, close].map(|text| text.repeat(1023));
        let mut module = Module::from_text(&format!(
            "spirv.module Logical GLSL450 {{ spirv.func @f(%c: i1) \"None\" {{\n\
             {open}{close}spirv.Return }} }}"
        ))?;
        module.run_passes("inline, canonicalize, cse, symbol-dce")?;
        let flow = module.control_flow(module.symbol("f").unwrap())?;
        assert!(flow.is_reachable(module.ops_named("spirv.Return")[0]));
        let linked = Module::link_library(&[Module::from_words(&module.to_words()?)?])?;
        assert_eq!(linked.to_text().matches("spirv.mlir.selection").count(), 1023);
        Ok(())
    })
}

#[test]
fn types_and_attributes_at_the_limit_fit_on_a_small_stack() -> Result<()> {
    on_a_small_stack(|| {
        let mut module = Module::new();
        let deep = (0..250).try_fold(Type::F32, |ty, _| module.struct_type([ty]))?;
        let buffer = module.builder().storage_buffer("deep", (0, 0), [deep])?;
        module.builder().compute_kernel("main", [1, 1, 1], |b| b.load(buffer).map(drop))?;
        assert_eq!(module.layout(deep, spirelet::LayoutRule::Std430)?.size, 4);
        assert_eq!(module.parse_type(&module.type_text(deep))?, deep);
        module.type_requirements(deep, Some(StorageClass::StorageBuffer))?;
        module.needs()?;
        let text = Module::link(&[Module::from_words(&module.to_words()?)?])?.to_text();
        Module::from_text(&text)?.to_words()?;

        let list = (0..250).fold(Attribute::Unit, |inner, _| vec![inner].into());
        let op = module.symbol("main").unwrap();
        module.set_attribute(op, "list", list.clone())?;
        assert_eq!(module.attribute(op, "list"), Some(list));
        Ok(())
    })
}

#[test]
fn a_kernel_runs_on_the_threads_of_the_callers_pool() -> Result<()> {
    let mut module = Module::new();
    let looping = |b: &mut Builder<'_>| b.for_range(0, 2, [], |_, _, []| Ok([])).map(drop);
    module.builder().compute_kernel("main", [64, 1, 1], looping)?;
    let kernel = Kernel::new(&module)?;
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let in_pool = AtomicU64::new(0);
        let count = |finished| {
            if pool.current_thread_index().is_some() {
                in_pool.fetch_add(finished, Ordering::Relaxed);
            }
        };
        let options = RunOptions::new().on_progress(&count);
        pool.install(|| Device::cpu().run_with(&kernel, [256, 1, 1], [], &options))?;
        assert_eq!(in_pool.into_inner(), 256);
    }
    Ok(())
}

const SUMMING: &str = r#"spirv.module Logical GLSL450 {
  spirv.func @sum(%n: i32, %c: i1, %p: !spirv.ptr<i32, Workgroup>) "None" {
    %before = spirv.Not %n : i32
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      %old = spirv.Load "Workgroup" %p : i32
      spirv.BranchConditional %c, ^body, ^merge
    ^body:
      spirv.mlir.selection {
        spirv.BranchConditional %c, ^then, ^merge
      ^then:
        %ratio = spirv.UDiv %n, %old : i32
        spirv.Branch ^merge
      ^merge:
        spirv.mlir.merge
      }
      %total = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %n : i32 -> i32
      spirv.Branch ^continue
    ^continue:
      spirv.Store "Workgroup" %p, %total : i32
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}"#;

#[test]
fn dominators_and_loops_reach_across_regions() -> Result<()> {
    let module = Module::from_text(SUMMING)?;
    let [not, load, divide, store, end] = ["Not", "Load", "UDiv", "Store", "Return"]
        .map(|name| module.ops_named(&format!("spirv.{name}"))[0]);
    let flow = module.control_flow(module.symbol("sum").unwrap())?;
    let dominated = |op| [not, load, divide, store, end].map(|other| flow.dominates(op, other));
    assert_eq!(dominated(load), [false, true, true, true, true]);
    assert_eq!(dominated(divide), [false, false, true, false, false]);
    assert_eq!([not, load, divide, store, end].map(|op| flow.loop_depth(op)), [0, 1, 1, 1, 0]);
    assert_eq!(flow.loop_header(divide), Some(load));
    assert!(flow.loop_contains(load, store) && !flow.loop_contains(load, end));
    assert_eq!(flow.immediate_dominator(load).map(|op| flow.loop_depth(op)), Some(0));
    assert!(module.control_flow(not).is_err());
    Ok(())
}

#[test]
fn effects_tell_what_may_move() -> Result<()> {
    let module = Module::from_text(SUMMING)?;
    let of = |name: &str| module.effects(module.ops_named(&format!("spirv.{name}"))[0]).unwrap();
    assert!(of("Not").can_speculate() && of("UDiv").is_pure() && !of("UDiv").can_speculate());
    assert!(of("Load").may_read(StorageClass::Workgroup) && of("Load").is_removable());
    assert!(of("GroupNonUniformIAdd").is_convergent() && !of("Return").is_removable());
    assert!(of("mlir.selection").is_pure());
    let whole = of("mlir.loop");
    assert!(whole.may_write(StorageClass::Workgroup) && !whole.may_write(StorageClass::Function));
    Ok(())
}
