//! Every pass keeps a module valid, and keeps what it computes.
//!
//! The CPU device runs each generated module before and after. It decodes a binary by itself, so it
//! shares only the evaluator with the optimizer. `SPIRELET_SEEDS=1000..2000` tries other seeds.

use std::ops::Range;

use spirelet_cpu::Cpu;
use spirelet_dispatch::{Backend, Bound, Dispatch, Program, Resource};
use spirelet_optimize::{Plan, Step, optimize};

use crate::generator::{INVOCATIONS, Random, SLOTS, generate};

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(chosen) = std::env::var("SPIRELET_SEEDS") else { return usual };
    let (start, end) = chosen.split_once("..").unwrap();
    start.parse().unwrap()..end.parse().unwrap()
}

/// The buffer that a module leaves, which must be valid.
fn outcome(words: &[u32], story: &str) -> Vec<u8> {
    let options = spirelet_verify::Options { strict: true, ..Default::default() };
    assert_eq!(spirelet_verify::verify(words, &options), [], "{story}");
    let mut random = Random(7);
    let mut bytes = Vec::from_iter((0..INVOCATIONS * SLOTS * 4).map(|_| random.below(256) as u8));
    let (cpu, block_size) = (Cpu, [INVOCATIONS, 1, 1]);
    let subgroup_size = Some(INVOCATIONS);
    let program = Program { words, entry: b"main", block_size, subgroup_size, check: false };
    let buffer = cpu.buffer(bytes.len()).unwrap();
    cpu.write(&buffer, &bytes).unwrap();
    let dispatch = Dispatch {
        grid: [1; 3],
        buffers: &[&buffer],
        bindings: &[Bound { set: 0, binding: 0, resources: vec![Resource::Buffer(0)] }],
        push_constants: &[],
        timeout: None,
        progress: None,
        print: &|_| (),
    };
    let run = cpu.prepare(&program).and_then(|pipeline| cpu.dispatch(&pipeline, &dispatch));
    assert_eq!(run.err().map(|error| error.to_string()), None, "{story}");
    cpu.read(&buffer, &mut bytes).unwrap();
    bytes
}

#[test]
fn the_plans_keep_the_meaning_and_shorten_the_code() {
    let (mut before, mut after) = (0, 0);
    for seed in seeds(0..60) {
        let words = generate(seed);
        let expected = outcome(&words, &format!("seed {seed}"));
        for plan in [Plan::speed(), Plan::size()] {
            let story = format!("seed {seed} for {:?}", plan.goal);
            let optimized = optimize(&words, &plan).unwrap();
            assert!(outcome(&optimized, &story) == expected, "{story} gives another result");
            assert!(optimize(&words, &plan).unwrap() == optimized, "{story} varies");
            if plan == Plan::size() {
                (before, after) = (before + words.len(), after + optimized.len());
            }
        }
    }
    assert!(after * 2 < before, "{before} words became {after}");
}

#[test]
fn each_pass_keeps_the_meaning_in_any_order() {
    for seed in seeds(100..130) {
        let (mut words, mut random) = (generate(seed), Random(!seed));
        let mut story = format!("seed {seed}");
        let expected = outcome(&words, &story);
        for _round in 0..2 {
            let mut steps = Step::ALL.to_vec();
            steps.retain(|&step| step != Step::SimplifyBodies);
            while !steps.is_empty() {
                let step = steps.swap_remove(random.below(steps.len() as u32) as usize);
                story += &format!(" --{}", step.flag());
                let optimized = optimize(&words, &step.into()).unwrap();
                if optimized != words {
                    assert!(
                        outcome(&optimized, &story) == expected,
                        "{story} gives another result"
                    );
                }
                words = optimized;
            }
        }
    }
}
