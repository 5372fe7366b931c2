//! Options, pipelines and their errors.

use spirelet_ir::{Ir, Op, Result};
use spirelet_passes::{Observer, OptionValues, Pass, PassManager, Registry};

const TWO_FUNCTIONS: &str = r#"module {
  spirv.module Logical GLSL450 {
    spirv.func @a() "None" { spirv.Return }
    spirv.func @b() "None" { spirv.Return }
  }
}"#;

const DROP_RETURN: Pass = Pass::simple("drop-return", "Break the IR", |ir, root, _| {
    ir.erase(ir.walk(root).last().unwrap());
    Ok(())
});

struct Log(Vec<String>);

impl Observer for Log {
    fn after(&mut self, pass: &str, ir: &Ir, op: Op) {
        self.0.push(format!("{pass} on {}", ir.name(op)));
    }
}

fn run(build: impl FnOnce(&mut PassManager) -> Result<()>) -> Result<Vec<String>> {
    let (mut ir, root) = crate::parse(TWO_FUNCTIONS);
    let registry = Registry { passes: &[&[DROP_RETURN]], ..Registry::default() };
    let (mut pipeline, mut log) = (PassManager::new(registry), Log(Vec::new()));
    build(&mut pipeline)?;
    pipeline.run(&mut ir, root, &mut log).map(|()| log.0)
}

fn options(pass: &str, text: &str) -> Result<OptionValues> {
    OptionValues::parse(Registry::default().find(pass)?, text)
}

#[test]
fn every_default_is_a_value_that_its_option_takes() {
    for pass in Registry::default().all_passes() {
        for option in pass.options {
            let given = OptionValues::parse(pass, &format!("{}={}", option.name, option.default));
            assert_eq!(given.unwrap().text(option.name), option.default);
        }
    }
}

#[test]
fn options_take_each_spelling() {
    let given =
        options("canonicalize", "{ test-convergence  top-down=0 max-iterations=-1 }").unwrap();
    assert!(given.flag("test-convergence") && !given.flag("top-down"));
    assert_eq!((given.int("max-iterations"), given.text("region-simplify")), (-1, "normal"));

    for (written, meant) in
        [("", ""), ("''", ""), ("\"cse, cse\"", "cse, cse"), ("{a{b=1 c}}", "a{b=1 c}")]
    {
        let given =
            options("inline", &format!("default-pipeline={written} early-returns")).unwrap();
        assert_eq!(given.text("default-pipeline"), meant);
    }
    let given = options("inline", "op-pipelines={a(x,y)},{b(z)}").unwrap();
    assert_eq!(given.list("op-pipelines").unwrap(), ["a(x,y)", "b(z)"]);
}

#[test]
fn bad_options_are_named() {
    let error = options("canonicalize", "topdown").unwrap_err();
    assert_eq!(error.message(), "`canonicalize` has no option `topdown`");
    assert_eq!(error.help(), Some("did you mean `top-down`?"));
    for (text, cause) in [
        ("top-down=maybe", "takes `true` or `false`, but is `maybe`"),
        ("max-iterations=many", "takes a whole number"),
        ("region-simplify", "takes one of `disabled`, `normal`, `aggressive`"),
        ("top-down={true", "lacks a closing `}`"),
    ] {
        assert!(options("canonicalize", text).unwrap_err().message().contains(cause), "{text}");
    }
}

#[test]
fn flags_nest_under_their_anchor() {
    let log = run(|it| it.add("cse", "").and(it.add("spirv-rewrite-inserts", "")));
    assert_eq!(log.unwrap(), ["cse on builtin.module", "spirv-rewrite-inserts on spirv.module"]);
}

#[test]
fn pipeline_text_nests() {
    let log =
        run(|it| it.add_text("builtin.module(any(spirv.func(cse), symbol-dce), spirv.func(cse))"));
    assert_eq!(
        log.unwrap(),
        ["cse on spirv.func", "cse on spirv.func", "symbol-dce on spirv.module"]
    );
}

#[test]
fn bad_pipelines_are_refused() {
    let deep = "any(".repeat(1000) + &")".repeat(1000);
    for (text, cause) in [
        ("cse", "starts with the op that it runs on"),
        ("builtin.module(cse", "lacks a closing `)`"),
        ("builtin.module(cse{}x)", "expected `pass{options}`"),
        ("builtin.module(ces)", "no pass called `ces`"),
        (
            "builtin.module(spirv-rewrite-inserts)",
            "runs on `spirv.module`, not on `builtin.module`",
        ),
        ("spirv.module(cse)", "cannot run a pipeline for `spirv.module`"),
        ("builtin.module(any(any(spirv.Return(cse))))", "no pass can run on it"),
        (&deep, "nests over"),
    ] {
        let error = run(|it| it.add_text(text)).unwrap_err();
        assert!(error.message().contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_pass_that_breaks_the_ir_is_blamed() {
    let error = run(|pipeline| pipeline.add("drop-return", ""));
    assert_eq!(error.unwrap_err().help(), Some("the IR became invalid in the pass `drop-return`"));
}
