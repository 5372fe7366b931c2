//! Affine maps, kept in the normal form in which MLIR prints them.

use std::fmt;

/// A function from dimensions and symbols to a list of indices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    /// How many `d` inputs it takes.
    pub dims: u32,
    /// How many `s` inputs it takes.
    pub symbols: u32,
    /// One expression for each result.
    pub results: Box<[AffineExpr]>,
}

/// The inputs for which some affine expressions are all zero or more.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineSet {
    /// The inputs, and the expressions as its results.
    pub constraints: AffineMap,
    /// For each expression, whether it must be exactly zero.
    pub equalities: Box<[bool]>,
}

/// An integer expression over the inputs of an [`AffineMap`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// `d0`.
    Dim(u32),
    /// `s0`.
    Symbol(u32),
    /// A number.
    Constant(i64),
    /// Two expressions combined. Made by [`AffineExpr::binary`].
    Binary(AffineOp, Box<AffineExpr>, Box<AffineExpr>),
}

/// How two affine expressions combine. Subtraction adds a multiple of -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    /// `+`.
    Add,
    /// `*`.
    Mul,
    /// `mod`, which is never negative.
    Mod,
    /// `floordiv`.
    FloorDiv,
    /// `ceildiv`.
    CeilDiv,
}

impl AffineOp {
    /// The result for two numbers, unless it overflows or the divisor is not positive.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Mul => a.checked_mul(b),
            _ if b <= 0 => None,
            Self::Mod => Some(a.rem_euclid(b)),
            Self::FloorDiv => Some(a.div_euclid(b)),
            Self::CeilDiv => Some(a.div_euclid(b) + i64::from(a % b != 0)),
        }
    }

    fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Mod => "mod",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
        }
    }
}

impl AffineMap {
    /// Whether the map returns its dimensions in order.
    pub fn is_identity(&self) -> bool {
        self.results.iter().cloned().eq((0..self.dims).map(AffineExpr::Dim))
    }
}

impl AffineExpr {
    /// `left op right`, with constants folded and moved to the right.
    pub fn binary(op: AffineOp, left: Self, right: Self) -> Self {
        use AffineExpr::{Binary, Constant};
        use AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
        if let (Constant(a), Constant(b)) = (&left, &right)
            && let Some(folded) = op.apply(*a, *b)
        {
            return Constant(folded);
        }
        let commutes = matches!(op, Add | Mul);
        if commutes && left.rank() < right.rank() {
            return Self::binary(op, right, left);
        }
        match (op, &right) {
            (Add, Constant(0)) | (Mul | FloorDiv | CeilDiv, Constant(1)) => return left,
            (Mul, Constant(0)) | (Mod, Constant(1)) => return Constant(0),
            _ => {}
        }
        if commutes && let Some((rest, constant)) = left.split_constant(op) {
            match right {
                Constant(other) => {
                    if let Some(folded) = op.apply(constant, other) {
                        return Self::binary(op, rest.clone(), Constant(folded));
                    }
                }
                _ => {
                    return Self::binary(
                        op,
                        Self::binary(op, rest.clone(), right),
                        Constant(constant),
                    );
                }
            }
        }
        if op == Add && !matches!(left, Constant(_)) {
            let (a, times_a) = left.split_constant(Mul).unwrap_or((&left, 1));
            let (b, times_b) = right.split_constant(Mul).unwrap_or((&right, 1));
            if let Some(times) = times_a.checked_add(times_b).filter(|_| a == b) {
                return Self::binary(Mul, a.clone(), Constant(times));
            }
        }
        Binary(op, left.into(), right.into())
    }

    /// The value for given inputs, unless it overflows, divides by zero or lacks an input.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self {
            Self::Dim(at) => dims.get(*at as usize).copied(),
            Self::Symbol(at) => symbols.get(*at as usize).copied(),
            Self::Constant(value) => Some(*value),
            Self::Binary(op, a, b) => {
                op.apply(a.evaluate(dims, symbols)?, b.evaluate(dims, symbols)?)
            }
        }
    }

    /// Whether the expression depends on a dimension.
    pub fn uses_dims(&self) -> bool {
        match self {
            Self::Dim(_) => true,
            Self::Binary(_, a, b) => a.uses_dims() || b.uses_dims(),
            Self::Symbol(_) | Self::Constant(_) => false,
        }
    }

    /// Operands of `+` and `*` are ordered: dimensions, then symbols, then constants.
    fn rank(&self) -> u8 {
        match self {
            Self::Constant(_) => 0,
            _ => 1 + u8::from(self.uses_dims()),
        }
    }

    fn split_constant(&self, wanted: AffineOp) -> Option<(&Self, i64)> {
        match self {
            Self::Binary(op, rest, constant) if *op == wanted => match **constant {
                Self::Constant(constant) => Some((rest, constant)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The expression as text, with each dimension and symbol spelled by `input`.
    pub fn spell(&self, input: &impl Fn(&Self) -> String) -> String {
        let tight = |expr: &Self| match expr {
            Self::Binary(..) => format!("({})", expr.spell(input)),
            _ => expr.spell(input),
        };
        let Self::Binary(op, left, right) = self else {
            return if let Self::Constant(value) = self { value.to_string() } else { input(self) };
        };
        if *op != AffineOp::Add {
            return match self.split_constant(AffineOp::Mul) {
                Some((negated, -1)) => format!("-{}", tight(negated)),
                _ => format!("{} {} {}", tight(left), op.spelling(), tight(right)),
            };
        }
        let left = left.spell(input);
        match (right.split_constant(AffineOp::Mul), &**right) {
            (Some((sum @ Self::Binary(AffineOp::Add, ..), -1)), _) => {
                format!("{left} - {}", tight(sum))
            }
            (Some((term, -1)), _) => format!("{left} - {}", term.spell(input)),
            (Some((term, times @ ..0)), _) => {
                format!("{left} - {} * {}", tight(term), times.unsigned_abs())
            }
            (_, Self::Constant(value @ ..0)) => format!("{left} - {}", value.unsigned_abs()),
            _ => format!("{left} + {}", right.spell(input)),
        }
    }
}

impl AffineMap {
    /// Writes the inputs, and returns the text of each result.
    fn spell(&self, f: &mut fmt::Formatter<'_>) -> Result<Vec<String>, fmt::Error> {
        let inputs = |letter: char, count: u32| {
            (0..count).map(|at| format!("{letter}{at}")).collect::<Vec<_>>().join(", ")
        };
        write!(f, "({})", inputs('d', self.dims))?;
        if self.symbols > 0 {
            write!(f, "[{}]", inputs('s', self.symbols))?;
        }
        let input = |expr: &AffineExpr| match expr {
            AffineExpr::Dim(at) => format!("d{at}"),
            AffineExpr::Symbol(at) => format!("s{at}"),
            _ => String::new(),
        };
        Ok(self.results.iter().map(|expr| expr.spell(&input)).collect())
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let results = self.spell(f)?;
        write!(f, " -> ({})", results.join(", "))
    }
}

impl fmt::Display for AffineSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut constraints = self.constraints.spell(f)?;
        for (text, &is_equality) in constraints.iter_mut().zip(&self.equalities) {
            text.push_str(if is_equality { " == 0" } else { " >= 0" });
        }
        write!(f, " : ({})", constraints.join(", "))
    }
}
