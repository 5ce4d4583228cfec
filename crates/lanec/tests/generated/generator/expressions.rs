//! Expressions and places. None overflows a signed number, divides by zero, rounds a float or leaves its array.

use super::program::{Generator, Variable};
use super::types::{Language, Number, Type, UINT, components_suffix};

const LANE_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

impl Generator {
    /// `value` must have as many components as `to`.
    pub(crate) fn convert(&self, value: &str, to: Number) -> String {
        self.convert_to(value, &to.name(self.language), to.components)
    }

    fn convert_to(&self, value: &str, name: &str, components: usize) -> String {
        match self.language {
            Language::OpenCl if components > 1 => format!("convert_{name}({value})"),
            _ => format!("(({name})({value}))"),
        }
    }

    pub(crate) fn constant(&self, number: Number, value: u32) -> String {
        format!(
            "(({})({})({value}u))",
            number.name(self.language),
            number.with_components(1).name(self.language)
        )
    }

    /// A `uint` that depends on every bit of `value`.
    pub(crate) fn folded(&self, value: &str, number: Number) -> String {
        let components =
            LANE_NAMES[..number.components].iter().zip([1, 3, 5, 7]).map(|(lane, weight)| {
                let lane =
                    if number.components == 1 { value.into() } else { format!("{value}.{lane}") };
                let high = if number.bits == 64 {
                    format!(" + (uint)({lane} >> 32)")
                } else {
                    String::new()
                };
                format!("(uint){lane} * {weight}u{high}")
            });
        format!("({})", components.collect::<Vec<_>>().join(" + "))
    }

    /// A variable or some part of it; with `may_stop`, not always a number.
    pub(crate) fn place(
        &mut self,
        is_wanted: impl Fn(&Variable) -> bool,
        may_stop: bool,
    ) -> (String, Type) {
        let candidates: Vec<Variable> =
            self.variables.iter().filter(|variable| is_wanted(variable)).cloned().collect();
        let Variable { name: mut path, mut ty, .. } = self.pick(&candidates);
        while !(may_stop && self.random.bool()) {
            (path, ty) = match &ty {
                Type::Number(_) => break,
                Type::Matrix(rows, columns) if self.one_in(3) => (
                    format!(
                        "{path}._m{}{}",
                        self.random.usize(..*rows),
                        self.random.usize(..*columns)
                    ),
                    Type::Number(UINT),
                ),
                Type::Matrix(rows, columns) => {
                    (path + &self.index(*rows), Type::Number(UINT.with_components(*columns)))
                }
                Type::Array(element, length) => (path + &self.index(*length), (**element).clone()),
                Type::Struct(record) => {
                    let at = self.random.usize(..record.1.len());
                    (format!("{path}.m{at}"), record.1[at].clone())
                }
            };
        }
        (path, ty)
    }

    pub(crate) fn number_place(
        &mut self,
        is_wanted: impl Fn(&Variable) -> bool,
    ) -> (String, Number) {
        let (path, Type::Number(number)) = self.place(is_wanted, false) else {
            unreachable!("it went down to a number")
        };
        (path, number)
    }

    fn index(&mut self, length: usize) -> String {
        match self.pick(&[None, None, None, Some("lane"), Some("i0"), Some("i1"), Some("hash")]) {
            Some(variable) => format!("[{variable} % {length}u]"),
            None => format!("[{}]", self.random.usize(..length)),
        }
    }

    /// Some components of a vector in some order, or at times all of it.
    pub(crate) fn some_lanes(
        &mut self,
        vector: String,
        number: Number,
        is_read: bool,
    ) -> (String, Number) {
        let (mut components, count) =
            (LANE_NAMES[..number.components].to_vec(), self.random.usize(1..=number.components));
        self.random.shuffle(&mut components);
        match self.random.u8(..4) {
            _ if number.components == 1 => (vector, number),
            0 if self.language == Language::Hlsl || is_read => {
                (vector + &self.index(number.components), number.with_components(1))
            }
            1 | 2 => (
                format!("{vector}.{}", String::from_iter(&components[..count])),
                number.with_components(count),
            ),
            _ => (vector, number),
        }
    }

    pub(crate) fn initializer(&mut self, ty: &Type) -> String {
        let parts = match ty {
            _ if !matches!(ty, Type::Array(..))
                && let Some(value) = self.value(ty) =>
            {
                return value;
            }
            Type::Array(element, length) => vec![(**element).clone(); *length],
            Type::Struct(record) => record.1.clone(),
            Type::Number(_) | Type::Matrix(..) => unreachable!("these always have a value"),
        };
        format!(
            "{{ {} }}",
            parts.iter().map(|part| self.initializer(part)).collect::<Vec<_>>().join(", ")
        )
    }

    /// An expression of any type, if one is at hand.
    pub(crate) fn value(&mut self, ty: &Type) -> Option<String> {
        match *ty {
            Type::Number(number) => Some(self.expression(number, 1)),
            Type::Matrix(rows, columns) => Some(self.matrix(rows, columns, 1)),
            _ => self.existing(ty),
        }
    }

    fn existing(&mut self, ty: &Type) -> Option<String> {
        // DXC forgets that matrices lie by columns when it copies an array of them out of a constant buffer.
        let is_safe =
            |variable: &Variable| variable.name != "constants" || !ty.holds_array_of_matrices();
        (0..12)
            .find_map(|_| Some(self.place(is_safe, true)).filter(|(_, found)| found == ty))
            .map(|(path, _)| path)
    }

    fn matrix(&mut self, rows: usize, columns: usize, depth: u32) -> String {
        match self.random.u8(..if depth == 0 { 1 } else { 5 }) {
            1 => format!("transpose({})", self.matrix(columns, rows, 0)),
            2 => format!("mul({}, {})", self.matrix(rows, 2, 0), self.matrix(2, columns, 0)),
            3 => format!(
                "({} {} {})",
                self.matrix(rows, columns, 0),
                self.pick(&["+", "*"]),
                self.matrix(rows, columns, 0)
            ),
            _ => self.existing(&Type::Matrix(rows, columns)).unwrap_or_else(|| {
                let parts: Vec<_> =
                    (0..rows).map(|_| self.expression(UINT.with_components(columns), 0)).collect();
                format!("uint{rows}x{columns}({})", parts.join(", "))
            }),
        }
    }

    pub(crate) fn condition(&mut self, depth: u32) -> String {
        let (number, comparison) = (self.number(), self.pick(&["<", "<=", ">", ">=", "!=", "=="]));
        match self.random.u8(..if depth == 0 { 3 } else { 7 }) {
            0 => format!(
                "(({} & {}u) != 0u)",
                self.expression(UINT, depth),
                1 << self.random.u8(..4)
            ),
            1 if number.components > 1 => {
                let (left, right) = (self.expression(number, 0), self.expression(number, 0));
                format!("{}({left} {comparison} {right})", self.pick(&["any", "all"]))
            }
            3 => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.pick(&["&&", "||"]),
                self.condition(depth - 1)
            ),
            4 => format!("!{}", self.condition(depth - 1)),
            _ => {
                let other = if self.one_in(3) { self.number() } else { number };
                let [left, right] = [number, other]
                    .map(|side| self.expression(side.with_components(1), depth.min(1)));
                format!("({left} {comparison} {right})")
            }
        }
    }

    pub(crate) fn expression(&mut self, number: Number, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| !self.one_in(6)) else {
            return self.leaf(number);
        };
        let (a, b) = (self.expression(number, depth), self.expression(number, depth.min(1)));
        let wrapping = number.wrapping();
        let value = match self.random.u8(..16) {
            0..3 => {
                let operator = self.pick(&["+", "-", "*", "+", "<<"]);
                self.binary(
                    &self.convert(&a, wrapping),
                    operator,
                    &self.convert(&b, wrapping),
                    wrapping,
                )
            }
            3 | 4 => {
                let operator = self.pick(&["&", "|", "^", ">>"]);
                self.binary(&a, operator, &b, number)
            }
            5 => {
                let [mask, least] = [63, 1].map(|value| self.constant(number, value));
                let known = self.pick(&[2, 3, 7, 8, 16]);
                let divisor = if self.random.bool() {
                    format!("(({b} & {mask}) + {least})")
                } else {
                    self.constant(number, known)
                };
                format!("{a} {} {divisor}", self.pick(&["/", "%"]))
            }
            6 => format!("{}{}", self.pick(&["~", "-"]), self.convert(&a, wrapping)),
            7 => format!("{} ? {a} : {b}", self.condition(depth.min(1))),
            8 => format!("{a} {} {b}", self.pick(&["<", ">=", "==", "!="])),
            9 if number.components > 1 => match (self.language, self.leaf(number)) {
                (Language::Hlsl, c) => format!("select({a} < {c}, {b}, {c})"),
                (Language::OpenCl, c) => format!("{a} < {c} ? {b} : {c}"),
            },
            10 => self.through_floats(number, &a, &b),
            11 => {
                let other = self.number().with_components(number.components);
                self.expression(other, depth + 1)
            }
            12 if self.language == Language::Hlsl && number.components > 1 => {
                let (inner, vector) = (
                    self.random.usize(2..=4),
                    self.convert(&a, UINT.with_components(number.components)),
                );
                match self.random.bool() {
                    true => {
                        format!(
                            "mul({}, {})",
                            self.matrix(number.components, inner, 1),
                            self.leaf(UINT.with_components(inner))
                        )
                    }
                    false => {
                        format!(
                            "mul({vector}, {})",
                            self.matrix(number.components, number.components, 0)
                        )
                    }
                }
            }
            _ => self.built_in(number, &a, &b),
        };
        self.convert(&value, number)
    }

    /// A shift takes its count modulo the width. DXC forgets that when it folds a condition, so it is given the mask.
    fn binary(&self, left: &str, operator: &str, right: &str, number: Number) -> String {
        match (self.language, operator) {
            (Language::Hlsl, "<<" | ">>") => {
                format!(
                    "{left} {operator} ({right} PEER_ONLY(& {}))",
                    self.constant(number, number.bits - 1)
                )
            }
            _ => format!("{left} {operator} {right}"),
        }
    }

    fn built_in(&mut self, number: Number, a: &str, b: &str) -> String {
        let calls: &[&str] = match (self.language, number.bits, number.is_signed) {
            (Language::Hlsl, 32, false) => &[
                "countbits(A)",
                "reversebits(A)",
                "firstbithigh(A)",
                "firstbitlow(A)",
                "mad(A, B, A)",
                "dot(A, B)",
            ],
            (Language::Hlsl, 32, true) => &["abs(A >> 1)", "sign(A)", "firstbithigh(A)"],
            (Language::Hlsl, ..) => &[],
            // PoCL takes `abs` of the least number, and rotation by nothing, to be undefined.
            (Language::OpenCl, ..) => &[
                "abs(A >> 1)",
                "clz(A)",
                "popcount(A)",
                "rotate(A, N)",
                "mul_hi(A, B)",
                "add_sat(A, B)",
                "hadd(A, B)",
            ],
        };
        let call =
            self.pick(&[calls, &["min(A, B)", "max(A, B)", "clamp(A, min(A, B), B)"]].concat());
        call.chars()
            .map(|letter| match letter {
                'A' => a.into(),
                'B' => b.into(),
                'N' => self.convert(&format!("{b} | {}", self.constant(number, 1)), number),
                _ => letter.to_string(),
            })
            .collect()
    }

    /// Small numbers in quarters, for which every operation here is exact.
    fn through_floats(&mut self, number: Number, a: &str, b: &str) -> String {
        let (name, mask) =
            (format!("float{}", components_suffix(number.components)), self.constant(number, 63));
        let [a, b] = [a, b]
            .map(|value| self.convert_to(&format!("{value} & {mask}"), &name, number.components));
        let round = if self.language == Language::Hlsl { "round" } else { "rint" };
        let function = self.pick(&["floor", "ceil", "trunc", round, ""]);
        let value = format!("{function}({a} * 0.25f {} {b} * 0.5f)", self.pick(&["+", "-", "*"]));
        self.convert(&value, Number { bits: 32, is_signed: true, ..number })
    }

    fn leaf(&mut self, number: Number) -> String {
        if self.one_in(5) {
            let any = self.random.u32(..);
            let value = self.pick(&[0, 1, 2, 5, 31, 32, 255, 1 << 31, u32::MAX, any]);
            return self.constant(number, value);
        }
        let (path, found) = self.number_place(|_| true);
        let (path, found) = self.some_lanes(path, found, true);
        match number.components.checked_sub(found.components) {
            Some(0) => self.convert(&path, number),
            Some(missing) => {
                let (first, rest) = (
                    self.convert(&path, number.with_components(found.components)),
                    self.leaf(number.with_components(missing)),
                );
                match (self.language, number.name(self.language)) {
                    (Language::Hlsl, name) => format!("{name}({first}, {rest})"),
                    (Language::OpenCl, name) => format!("(({name})({first}, {rest}))"),
                }
            }
            None => {
                let components: String = (0..number.components)
                    .map(|_| self.pick(&LANE_NAMES[..found.components]))
                    .collect();
                self.convert(&format!("{path}.{components}"), number)
            }
        }
    }
}
