//! Random nests of constructs, with jumps to any of them, give what an interpreter of the same tree
//! gives.

use lanec_spirv::vulkan::Environment;

use crate::{compile, compute, computed, current, on};

/// Each statement changes one word of state. A jump's target counts the constructs around it from
/// the outside.
enum Statement {
    Mix(u32),
    If(u32, [Vec<Statement>; 2]),
    Switch([Vec<Statement>; 3]),
    Block(Vec<Statement>),
    /// Runs at most twice. The second list is the continuing region.
    Loop([Vec<Statement>; 2]),
    Exit(usize),
    Continue(usize),
}

struct Generator {
    seed: u32,
    /// For each enclosing construct, whether it is a loop.
    open: Vec<bool>,
    /// Jumps stay inside a continuing region.
    first_target: usize,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.seed >> 16) as usize % bound
    }

    fn region(&mut self) -> Vec<Statement> {
        let mut statements: Vec<Statement> = (0..self.below(3)).map(|_| self.statement()).collect();
        if self.open.len() > self.first_target && self.below(2) == 0 {
            let target = self.first_target + self.below(self.open.len() - self.first_target);
            let continues = self.open[target] && self.below(2) == 0;
            statements.push(if continues {
                Statement::Continue(target)
            } else {
                Statement::Exit(target)
            });
        }
        statements
    }

    fn statement(&mut self) -> Statement {
        let choice = if self.open.len() < 4 { self.below(6) } else { 0 };
        self.open.push(choice == 5);
        let statement = match choice {
            0 => Statement::Mix(self.below(1000) as u32),
            1 | 2 => Statement::If(1 << self.below(5), [self.region(), self.region()]),
            3 => Statement::Switch([self.region(), self.region(), self.region()]),
            4 => Statement::Block(self.region()),
            _ => {
                let body = self.region();
                let outer = std::mem::replace(&mut self.first_target, self.open.len());
                let continuing = self.region();
                self.first_target = outer;
                Statement::Loop([body, continuing])
            }
        };
        self.open.pop();
        statement
    }
}

/// Gives the jump that leaves the region, if one does.
fn interpret<'s>(region: &'s [Statement], depth: usize, state: &mut u32) -> Option<&'s Statement> {
    region.iter().find_map(|statement| {
        let jump = match statement {
            Statement::Mix(number) => {
                *state = state.wrapping_mul(5).wrapping_add(*number);
                None
            }
            Statement::If(bit, arms) => {
                interpret(&arms[usize::from(*state & bit == 0)], depth + 1, state)
            }
            Statement::Switch(arms) => {
                interpret(&arms[[0, 1, 1, 2][*state as usize & 3]], depth + 1, state)
            }
            Statement::Block(body) => interpret(body, depth + 1, state),
            Statement::Loop([body, continuing]) => {
                (0..2).find_map(|_| match interpret(body, depth + 1, state) {
                    Some(Statement::Continue(target)) if *target == depth => {
                        interpret(continuing, depth + 1, state)
                    }
                    None => interpret(continuing, depth + 1, state),
                    jump => jump,
                })
            }
            jump => Some(jump),
        };
        jump.filter(|jump| !matches!(jump, Statement::Exit(target) if *target == depth))
    })
}

#[derive(Default)]
struct Printer {
    text: String,
    count: usize,
    open: Vec<usize>,
}

impl Printer {
    /// `end` is the terminator's text before the state.
    fn region(&mut self, region: &[Statement], mut state: String, end: &str) {
        for statement in region {
            self.count += 1;
            let n = self.count;
            let exit = format!("exit<^{n}>");
            self.open.push(n);
            match statement {
                Statement::Mix(number) => {
                    self.text += &format!(
                        "%t{n}: i32 = mul {state}, 5:i32\n%{n}: i32 = add %t{n}, {number}:i32\n"
                    );
                }
                Statement::If(bit, arms) => {
                    self.text += &format!(
                        "%t{n}: i32 = and {state}, {bit}:i32\n%c{n}: bool = ne %t{n}, 0:i32\n"
                    );
                    self.text += &format!("%{n}: i32 = if<^{n}> %c{n}");
                    arms.iter().for_each(|arm| self.arm("", arm, &state, &exit));
                }
                Statement::Switch(arms) => {
                    self.text +=
                        &format!("%t{n}: i32 = and {state}, 3:i32\n%{n}: i32 = switch<^{n}> %t{n}");
                    ["case [0]", "case [1, 2]", ""]
                        .iter()
                        .zip(arms)
                        .for_each(|(head, arm)| self.arm(head, arm, &state, &exit));
                }
                Statement::Block(body) => {
                    self.text += &format!("%{n}: i32 = block<^{n}>");
                    self.arm("", body, &state, &exit);
                }
                Statement::Loop([body, continuing]) => {
                    self.text += &format!(
                        "%{n}: i32 = loop<^{n}> 0:i32, {state} (%i{n}: i32, %s{n}: i32) {{\n"
                    );
                    self.text += &format!(
                        "%c{n}: bool = eq %i{n}, 2:i32\nif<^e{n}> %c{n} {{\n{exit} %s{n}\n}} {{\nexit<^e{n}>\n}}\n"
                    );
                    self.region(body, format!("%s{n}"), &format!("continue<^{n}>"));
                    self.text += &format!("}} (%k{n}: i32) {{\n%j{n}: i32 = add %i{n}, 1:i32\n");
                    self.region(continuing, format!("%k{n}"), &format!("repeat<^{n}> %j{n},"));
                    self.text += "}";
                }
                Statement::Exit(target) | Statement::Continue(target) => {
                    let op = if let Statement::Exit(_) = statement { "exit" } else { "continue" };
                    self.open.pop();
                    self.text += &format!("{op}<^{}> {state}\n", self.open[*target]);
                    return;
                }
            }
            self.open.pop();
            self.text += "\n";
            state = format!("%{n}");
        }
        self.text += &format!("{end} {state}\n");
    }

    fn arm(&mut self, head: &str, region: &[Statement], state: &str, exit: &str) {
        self.text += &format!(" {head} {{\n");
        self.region(region, state.to_owned(), exit);
        self.text += "}";
    }
}

#[test]
fn jumps_reach_any_enclosing_construct() {
    for seed in 0..24 {
        let mut generator = Generator { seed, open: Vec::new(), first_target: 0 };
        let program: Vec<Statement> = (0..4).map(|_| generator.statement()).collect();
        let mut printer = Printer::default();
        printer.region(&program, "%lane".to_owned(), "store %own,");
        let expected = (0..32).map(|mut state| {
            interpret(&program, 0, &mut state);
            state
        });
        let options = if seed % 2 == 0 { current() } else { on(Environment::Vulkan1_0) };
        assert_eq!(
            computed(&options, 1, &[0; 32], &printer.text),
            expected.collect::<Vec<_>>(),
            "{}",
            printer.text
        );
    }
}

#[test]
fn what_cannot_be_reached_in_a_continuing_region_still_leads_to_the_back_edge() {
    let body = "loop<^0> 0:i32 (%count: i32) {
          store %own, %count
          %done: bool = eq %count, 3:i32
          if<^1> %done { exit<^0> } { continue<^0> }
          unreachable
        } {
          %step: i32 = loop<^2> {
            if<^3> %odd { exit<^2> 3:i32 } { exit<^2> 1:i32 }
            unreachable
          } { unreachable }
          %next: i32 = add %count, %step
          repeat<^0> %next
        }";
    assert_eq!(
        computed(&current(), 1, &[0; 2], &format!("%odd: bool = eq %lane, 1:i32\n{body}")),
        [3, 3]
    );
}

#[test]
fn hints_become_controls_and_short_jumps_need_no_flag() {
    let body = "loop<^0, KeepLoop> {
          %word: i32 = load %own
          %done: bool = eq %word, 3:i32
          if<^1, Flatten> %done { exit<^0> } { exit<^1> }
          switch<^2, Branch> %word case [4] { continue<^0> } case [5] { return } { exit<^0> }
          unreachable
        } { repeat<^0> }";
    compile(&compute("", 1, 4, body), &current())
        .has(&["DontUnroll", " Flatten", "DontFlatten"])
        .lacks(&["OpPhi"]);
}
