//! A pass that replaces every multiplication by two with a shift, timed on a function of a given size.
//!
//! `cargo run --release --example rewrite_every_op 200000`

use std::time::Instant;

use spirelet::{Attribute, Error, Module, Result, Type};

/// A function that doubles its parameter over and over, in about `ops` ops.
fn doublings(ops: usize) -> Result<Module> {
    let mut module = Module::new();
    module.builder().function("f", &[Type::I32], Type::I32, |b, x| {
        let last = (0..ops / 2).try_fold(x[0], |value, _| b.i_mul(value, 2))?;
        b.return_value(last)
    })?;
    Ok(module)
}

fn reduce_strength(module: &mut Module) -> Result<()> {
    for op in module.ops_named("spirv.IMul") {
        let (operands, product) = (module.operands(op), module.results(op)[0]);
        let Some(factor) = module.defining_op(operands[1]) else { continue };
        if module.attribute(factor, "value") == Some(Attribute::Int(2)) {
            let shifted = module.builder_before(op).shift_left_logical(operands[0], 1)?;
            module.replace_uses(product, shifted)?;
            module.erase(op)?;
            if module.users(operands[1]).is_empty() {
                module.erase(factor)?;
            }
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let ops = std::env::args().nth(1).map_or(Ok(20_000), |it| it.parse());
    let mut module = doublings(ops.map_err(|_| Error::new("expected a number of ops"))?)?;
    let started = Instant::now();
    reduce_strength(&mut module)?;
    println!("{:.2} ms", started.elapsed().as_secs_f64() * 1000.0);
    module.verify()
}

#[test]
fn every_op_is_replaced() -> Result<()> {
    let mut module = doublings(100)?;
    reduce_strength(&mut module)?;
    let count = |name| module.ops_named(name).len();
    assert_eq!(["spirv.IMul", "spirv.ShiftLeftLogical", "spirv.Constant"].map(count), [0, 50, 50]);
    module.verify()
}
