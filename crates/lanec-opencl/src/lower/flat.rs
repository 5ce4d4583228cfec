//! Statements, in a function with a `goto` or a fall-through: they become a flat graph for the IR's
//! structuriser. Its variables are all in memory, which the optimiser promotes afterwards.

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    Block, Branch, Builder, FlatBlock, FlatCode, FlatGraph, Op, Type, Value, Values, structurize,
};
use lanec_source::{Diagnostic, Span, Symbol};
use rustc_hash::FxHashMap;

use super::{Frame, Lowerer, Unit};
use crate::program::{Loop, NodeId, Statement};

#[derive(Clone, Default)]
struct Contents<'p> {
    statements: Vec<&'p Statement>,
    /// The step expression of a `for` loop.
    step: Option<NodeId>,
    selector: Option<NodeId>,
    /// The `break`, `continue` or `goto` that ends it.
    jump: Option<&'p Statement>,
}

#[derive(Default)]
struct Flattener<'p> {
    graph: FlatGraph,
    contents: SecondaryMap<Block, Contents<'p>>,
    current: Block,
    labels: FxHashMap<Symbol, Block>,
    breaks: Vec<Block>,
    continues: Vec<Block>,
    /// The block that dispatches each open `switch`.
    switches: Vec<Block>,
}

impl<'p> Flattener<'p> {
    fn new_block(&mut self) -> Block {
        self.graph.push(FlatBlock::default())
    }

    /// Ends the current block, and goes on in `next`.
    fn branch(&mut self, branch: Branch, selector: Option<NodeId>, next: Block) {
        (self.graph[self.current].branch, self.contents[self.current].selector) =
            (branch, selector);
        self.current = next;
    }

    fn enter(&mut self, block: Block) {
        self.branch(Branch::Jump(block), None, block);
    }

    fn leave(&mut self, branch: Branch, selector: Option<NodeId>) {
        let unreachable = self.new_block();
        self.branch(branch, selector, unreachable);
    }

    fn jump(&mut self, statement: &'p Statement, target: Block) {
        self.contents[self.current].jump = Some(statement);
        self.leave(Branch::Jump(target), None);
    }

    fn label(&mut self, name: Symbol) -> Block {
        *self.labels.entry(name).or_insert_with(|| self.graph.push(FlatBlock::default()))
    }

    fn statement(&mut self, statement: &'p Statement) {
        match statement {
            Statement::Sequence(items) => items.iter().for_each(|item| self.statement(item)),
            Statement::If(condition, arms) => {
                let [then, otherwise, after] = [(); 3].map(|()| self.new_block());
                self.branch(Branch::If(then, otherwise), Some(*condition), then);
                self.statement(&arms[0]);
                self.branch(Branch::Jump(after), None, otherwise);
                self.statement(&arms[1]);
                self.enter(after);
            }
            Statement::Loop(data) => self.any_loop(data),
            Statement::Switch(selector, items) => {
                let after = self.new_block();
                self.switches.push(self.current);
                self.breaks.push(after);
                self.leave(Branch::Switch(Vec::new(), after), Some(*selector));
                items.iter().for_each(|item| self.statement(item));
                self.switches.pop();
                self.breaks.pop();
                self.enter(after);
            }
            &Statement::Case(value) => {
                let block = self.new_block();
                self.enter(block);
                match (self.switches.last().map(|&switch| &mut self.graph[switch].branch), value) {
                    (Some(Branch::Switch(cases, _)), Some(value)) => cases.push((value, block)),
                    (Some(Branch::Switch(_, default)), None) => *default = block,
                    _ => unreachable!("a case has its switch"),
                }
            }
            &Statement::Label(name) => {
                let block = self.label(name);
                self.enter(block);
            }
            &Statement::Goto(name) => {
                let block = self.label(name.symbol);
                self.jump(statement, block);
            }
            Statement::Break(_) => self.jump(statement, self.breaks[self.breaks.len() - 1]),
            Statement::Continue(_) => {
                self.jump(statement, self.continues[self.continues.len() - 1])
            }
            Statement::Return(..) => {
                self.contents[self.current].statements.push(statement);
                self.leave(Branch::None, None);
            }
            _ => self.contents[self.current].statements.push(statement),
        }
    }

    fn any_loop(&mut self, data: &'p Loop) {
        let [test, body, step, after] = [(); 4].map(|()| self.new_block());
        let header = if data.tests_first { test } else { body };
        (self.graph[header].loop_hint, self.contents[step].step) = (data.hint, data.step);
        self.branch(Branch::Jump(header), None, test);
        self.branch(
            data.condition.map_or(Branch::Jump(body), |_| Branch::If(body, after)),
            data.condition,
            body,
        );
        self.breaks.push(after);
        self.continues.push(step);
        self.statement(&data.body);
        self.breaks.pop();
        self.continues.pop();
        self.enter(step);
        self.branch(Branch::Jump(test), None, after);
    }
}

struct Code<'a, 'p, 's> {
    unit: &'a mut Unit<'p>,
    frame: &'a mut Frame,
    contents: SecondaryMap<Block, Contents<'s>>,
    /// The block in which control falls off the end of the function.
    last: Block,
    end: Span,
}

impl FlatCode for Code<'_, '_, '_> {
    fn block(&mut self, builder: &mut Builder, block: Block, _: &[Value]) -> Option<Value> {
        let contents = &self.contents[block];
        let mut lowerer = self.unit.lowerer(builder, self.frame);
        contents.statements.iter().for_each(|statement| lowerer.statement(statement));
        contents.step.into_iter().for_each(|step| lowerer.loop_step(step));
        contents.jump.into_iter().for_each(|jump| lowerer.stop_before(jump));
        let selector = contents.selector.map(|selector| lowerer.selector(selector));
        if block == self.last {
            lowerer.stop_at(self.end);
            let result = (builder.function.result != Type::VOID)
                .then(|| builder.undefined(builder.function.result));
            builder.emit(Op::Return, Type::VOID, result.as_slice());
        }
        selector
    }

    fn arguments(&mut self, _: &mut Builder, _: Block, _: Block) -> Values {
        Values::new()
    }
}

impl Lowerer<'_, '_, '_> {
    pub(super) fn flat_body(&mut self, body: &Statement, end: Span) {
        let mut flattener = Flattener::default();
        flattener.new_block();
        flattener.statement(body);
        let mut code = Code {
            unit: self.unit,
            frame: self.frame,
            contents: flattener.contents,
            last: flattener.current,
            end,
        };
        if let Err(limit) = structurize(self.builder, flattener.graph, &mut code) {
            self.unit.report(Diagnostic::limit(self.builder.function.span, limit.to_string()));
            while self.builder.depth() > 0 {
                self.builder.end();
            }
        }
    }
}
