//! Runs real compute shaders on the CPU device before and after `-O` and `-Os`, and compares.
//!
//! ```sh
//! cargo run --release -p spirelet-optimize --example same_results -- shaders/*.spv
//! ```
//!
//! Each gets one workgroup, random buffers and small push constants. A shader that fails on those before
//! it is optimized is counted apart.

use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use spirelet_cpu::Cpu;
use spirelet_dispatch::{Backend, Bound, Dispatch, Program, Resource};
use spirelet_optimize::{Plan, optimize};
use spirelet_specialize::{Freeze, specialize};
use spirelet_words::Module;

const BUFFER_BYTES: usize = 1 << 16;

/// What each word of the push constants is, in one run after another.
const PUSHED: [u32; 3] = [1, 4, 256];

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The buffers that a shader leaves.
fn run(words: &[u32], pushed: u32) -> Outcome<Vec<Vec<u8>>> {
    let words = &specialize(&Module::parse(words)?, &[], Freeze::All)?.words;
    let reflection = spirelet_reflect::reflect(&Module::parse(words)?)?;
    let entry = reflection.entry_points.first().ok_or("no entry point")?;
    let block_size = entry.workgroup_size.ok_or("no workgroup size")?;
    let name = entry.name.as_bytes();
    let program = Program { words, entry: name, block_size, subgroup_size: None, check: false };
    let (cpu, mut state) = (Cpu, 1_u32);
    // With this bit of each byte clear, no float of any width is infinite or a NaN.
    let mut random_byte = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 24) as u8 & !0x40
    };
    let (mut bindings, mut buffers, mut contents) = (Vec::<Bound>::new(), Vec::new(), Vec::new());
    for descriptor in &reflection.descriptors {
        let (set, binding) = (descriptor.set, descriptor.binding.ok_or("no binding")?);
        if bindings.iter().all(|it| (it.set, it.binding) != (set, binding)) {
            let resources =
                vec![Resource::Buffer(buffers.len()); descriptor.count.unwrap_or(1) as usize];
            bindings.push(Bound { set, binding, resources });
            let (buffer, bytes) = (
                cpu.buffer(BUFFER_BYTES)?,
                Vec::from_iter((0..BUFFER_BYTES).map(|_| random_byte())),
            );
            cpu.write(&buffer, &bytes)?;
            buffers.push(buffer);
            contents.push(bytes);
        }
    }
    let dispatch = Dispatch {
        grid: [1; 3],
        buffers: &Vec::from_iter(&buffers),
        bindings: &bindings,
        push_constants: &pushed.to_le_bytes().repeat(64),
        timeout: Some(Duration::from_secs(2)),
        progress: None,
        print: &|_| (),
    };
    cpu.dispatch(&cpu.prepare(&program)?, &dispatch)?;
    buffers.iter().zip(&mut contents).try_for_each(|(buffer, bytes)| cpu.read(buffer, bytes))?;
    Ok(contents)
}

fn main() -> Outcome<ExitCode> {
    let (mut same, mut different, mut left_out) = (0, 0, 0);
    for path in std::env::args().skip(1) {
        let words = spirelet_words::from_bytes(&std::fs::read(&path)?)?;
        let is_valid = spirelet_verify::verify(&words, &Default::default()).is_empty();
        let expected =
            PUSHED.iter().filter(|_| is_valid).filter_map(|&it| Some((it, run(&words, it).ok()?)));
        let expected = Vec::from_iter(expected);
        if expected.is_empty() {
            left_out += 1;
            continue;
        }
        let mut is_same = true;
        for plan in [Plan::speed(), Plan::size()] {
            let optimized = optimize(&words, &plan)?;
            for (pushed, expected) in &expected {
                if run(&optimized, *pushed).ok().as_ref() != Some(expected) {
                    println!("{path}: another result for {:?}, with {pushed} pushed", plan.goal);
                    is_same = false;
                }
            }
        }
        *if is_same { &mut same } else { &mut different } += 1;
    }
    println!("{same} the same, {different} different, {left_out} could not run before optimizing");
    Ok(if different == 0 && same > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
