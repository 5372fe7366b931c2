//! Affine maps, written with names or with the values that they apply to.

use super::{Parser, Use};
use crate::{AffineExpr, AffineMap, AffineOp, AffineSet, Error, Result};

/// Reads one expression, such as a dimension or symbol of a map.
type AffineInput<'r, 'a> = &'r mut dyn FnMut(&mut Parser<'a>) -> Result<AffineExpr>;

impl<'a> Parser<'a> {
    /// Reads `(d0, d1)[s0] -> (d0 + s0, d1)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        self.affine_function("->", Self::affine_sum)
    }

    /// Reads `(d0)[s0] : (d0 >= s0, d0 mod 2 == 0)`.
    pub(super) fn affine_set(&mut self) -> Result<AffineSet> {
        let mut equalities = Vec::new();
        let constraints = self.affine_function(":", |p, input| {
            let left = p.affine_sum(input)?;
            let relation = ["==", ">=", "<="].into_iter().find(|relation| p.eat(relation));
            let relation = relation.ok_or_else(|| p.expected("`==`, `>=` or `<=`"))?;
            let right = p.affine_sum(input)?;
            equalities.push(relation == "==");
            let (more, less) = if relation == "<=" { (right, left) } else { (left, right) };
            Ok(AffineExpr::binary(AffineOp::Add, more, negate(less)))
        })?;
        Ok(AffineSet { constraints, equalities: equalities.into() })
    }

    /// Reads named inputs, a `separator`, and a list of what `result` reads.
    fn affine_function(
        &mut self,
        separator: &str,
        mut result: impl FnMut(&mut Self, AffineInput<'_, 'a>) -> Result<AffineExpr>,
    ) -> Result<AffineMap> {
        let name = |p: &mut Self| p.keyword("the name of a dimension or symbol");
        let dims = self.list("(", ")", name)?;
        let symbols = if self.at("[") { self.list("[", "]", name)? } else { Vec::new() };
        self.expect(separator)?;
        let mut input = |p: &mut Self| {
            let (place, word) = (p.place(), name(p)?);
            let find = |names: &[&str]| names.iter().position(|&it| it == word).map(|at| at as u32);
            let input = find(&dims).map(AffineExpr::Dim).or(find(&symbols).map(AffineExpr::Symbol));
            input.ok_or_else(|| {
                Error::new(format!("`{word}` is not an input of this map")).at(place)
            })
        };
        let results = self.list("(", ")", |p| result(p, &mut input))?.into();
        Ok(AffineMap { dims: dims.len() as u32, symbols: symbols.len() as u32, results })
    }

    /// Reads `[%i + 1, symbol(%n)]`. The operands are the map's dimensions, then its symbols.
    pub fn affine_subscripts(&mut self) -> Result<(AffineMap, Vec<Use<'a>>)> {
        self.affine_over_values(|p, expression| p.list("[", "]", expression))
    }

    /// The same for any arrangement of expressions, which `read` collects with the given function.
    pub fn affine_over_values(
        &mut self,
        read: impl FnOnce(&mut Self, AffineInput<'_, 'a>) -> Result<Vec<AffineExpr>>,
    ) -> Result<(AffineMap, Vec<Use<'a>>)> {
        let (mut dims, mut symbols) = (Vec::<Use>::new(), Vec::<Use>::new());
        let number = |uses: &mut Vec<Use<'a>>, new: Use<'a>| {
            let known = uses.iter().position(|old| old.names_same_value(&new));
            known.unwrap_or_else(|| {
                uses.push(new);
                uses.len() - 1
            }) as u32
        };
        let mut input = |p: &mut Self| {
            Ok(if p.eat_keyword("symbol") {
                AffineExpr::Symbol(number(&mut symbols, p.between("(", ")", Self::operand)?))
            } else {
                AffineExpr::Dim(number(&mut dims, p.operand()?))
            })
        };
        let results = read(self, &mut |p| p.affine_sum(&mut input))?.into();
        let map = AffineMap { dims: dims.len() as u32, symbols: symbols.len() as u32, results };
        Ok((map, [dims, symbols].concat()))
    }

    /// Each operator counts as a level of nesting, since each makes the tree one deeper.
    fn affine_sum(&mut self, input: AffineInput<'_, 'a>) -> Result<AffineExpr> {
        let outer = self.depth;
        let mut sum = self.affine_product(input)?;
        while let sign @ (b'+' | b'-') = self.peek() {
            self.advance_to(self.position + 1);
            self.depth += 1;
            let term = self.affine_product(input)?;
            sum = AffineExpr::binary(
                AffineOp::Add,
                sum,
                if sign == b'-' { negate(term) } else { term },
            );
        }
        self.depth = outer;
        Ok(sum)
    }

    fn affine_product(&mut self, input: AffineInput<'_, 'a>) -> Result<AffineExpr> {
        let mut product = self.nested(|p| p.affine_factor(input))?;
        loop {
            let place = self.place();
            let op = match self.peek() {
                b'*' if self.eat("*") => AffineOp::Mul,
                b'm' if self.eat_keyword("mod") => AffineOp::Mod,
                b'f' if self.eat_keyword("floordiv") => AffineOp::FloorDiv,
                b'c' if self.eat_keyword("ceildiv") => AffineOp::CeilDiv,
                _ => return Ok(product),
            };
            self.depth += 1;
            let factor = self.nested(|p| p.affine_factor(input))?;
            if factor.uses_dims() && (op != AffineOp::Mul || product.uses_dims()) {
                let message = "this is not affine: it needs a constant or a symbol on the right";
                return Err(Error::new(message).at(place));
            }
            product = AffineExpr::binary(op, product, factor);
        }
    }

    fn affine_factor(&mut self, input: AffineInput<'_, 'a>) -> Result<AffineExpr> {
        match self.peek() {
            b'(' => self.between("(", ")", |p| p.affine_sum(input)),
            b'-' if self.eat("-") => self.nested(|p| p.affine_factor(input)).map(negate),
            b'0'..=b'9' => self.integer().map(AffineExpr::Constant),
            _ => input(self),
        }
    }
}

fn negate(expr: AffineExpr) -> AffineExpr {
    AffineExpr::binary(AffineOp::Mul, expr, AffineExpr::Constant(-1))
}
