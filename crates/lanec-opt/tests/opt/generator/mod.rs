//! Makes seeded programs whose results are defined: every loop ends, and each lane has memory of
//! its own.

mod expressions;
mod memory;

use fastrand::Rng;
use lanec_ir::*;

const GLOBALS: &str = r#"
    type $pair = struct {members=[{ty=i32}, {ty=[4 x i32]}, {ty=i32x4}]}
    global @shared: [32 x i32] = variable Workgroup
    global @private: [8 x i32] = variable Private = [1, 2, 3, 4, 5, 6, 7, 8]
    global @table: [8 x i32] = constant Private = [9, 8, 7, 6, 5, 4, 3, 2]
    global @result: [4 x i32] = variable Workgroup
    global @a: buffer{kind=Bytes, access=ReadWrite} = resource {}
    global @alias: buffer{kind=Bytes, access=ReadWrite} = resource {}
    global @many: buffer{kind=Bytes, access=ReadWrite} = resource {count=2}
    global @shape: $pair = variable Private
"#;

/// With `is_kernel`, pointers are addresses. `length` is the number of statements in the entry
/// point.
pub(crate) fn generate(seed: u64, is_kernel: bool, length: usize) -> Module {
    let mut module =
        parse(&format!("{}{GLOBALS}", if is_kernel { "address_bits 64" } else { "" })).unwrap();
    let mut random = Rng::with_seed(seed);
    for _ in 0..random.usize(0..3) {
        let function = Generator::function(&mut module, &mut random, Type::I32, 4);
        module.functions.push(function);
    }
    let function = Generator::function(&mut module, &mut random, Type::VOID, length);
    let function = module.functions.push(function);
    let span = lanec_source::Span::NONE;
    let (name, interface, modes) = Default::default();
    module.entry_points.push(EntryPoint {
        name,
        function,
        stage: Stage::Compute,
        interface,
        modes,
        span,
    });
    module
}

struct Generator<'a> {
    builder: Builder<'a>,
    random: &'a mut Rng,
    is_kernel: bool,
    words: Vec<Variable>,
    /// Gathers values into the result, and is never overwritten.
    checksum: Variable,
    vector: Variable,
    aggregate: Variable,
    /// A buffer; in a kernel a generic pointer to eight words.
    reference: Variable,
    counters: Vec<Value>,
    /// Pointers to eight words, and to an aggregate.
    arrays: Vec<Value>,
    structs: Vec<Value>,
    /// The enclosing constructs, each with whether it is a loop.
    targets: Vec<(Construct, bool)>,
}

fn global(module: &Module, name: &str) -> Global {
    module.globals.keys().find(|&global| module.globals[global].name == name).unwrap()
}

impl<'a> Generator<'a> {
    fn function(
        module: &'a mut Module,
        random: &'a mut Rng,
        result: Type,
        length: usize,
    ) -> Function {
        let is_kernel = !module.has_logical_pointers();
        let name = format!("f{}", module.functions.len());
        let mut builder = Builder::new(module, Function::new(name, result));
        let lane = builder.builtin(Builtin::LocalIndex, Type::I32);
        let mut words = vec![lane, builder.i32(random.u32(0..4)), builder.i32(7)];
        let mut arrays = Vec::new();
        if result != Type::VOID {
            words[2] = builder.parameter(Type::I32);
            let pointer = builder.module.types.pointer(AddressSpace::Function);
            arrays.push(builder.parameter(pointer));
        }
        let words = words.into_iter().map(|word| builder.declare(word)).collect();
        let vector = builder.splat(lane, 4);
        let aggregate = builder.zero(builder.module.globals[global(builder.module, "shape")].ty);
        let [checksum, vector, aggregate, reference] =
            [lane, vector, aggregate, lane].map(|value| builder.declare(value));
        let (counters, structs, targets) = Default::default();
        let mut it = Generator {
            builder,
            random,
            is_kernel,
            words,
            checksum,
            vector,
            aggregate,
            reference,
            counters,
            arrays,
            structs,
            targets,
        };
        it.declare_array();
        let reference = it.fresh_reference();
        it.builder.write(it.reference, reference);
        let body = it.builder.begin_block();
        it.targets.push((body, false));
        (0..length).for_each(|_| it.statement(3));
        it.builder.end();
        it.arrays.truncate(1);
        it.structs.clear();
        it.finish(lane)
    }

    fn finish(mut self, lane: Value) -> Function {
        self.words.clone().into_iter().for_each(|word| self.observe(self.builder.read(word)));
        let sum = self.builder.read(self.checksum);
        if self.builder.function.result == Type::VOID {
            let result = global(self.builder.module, "result");
            let address = self.builder.address(result);
            let address =
                self.builder.element(address, self.builder.module.globals[result].ty, lane);
            self.builder.store(address, sum);
        } else {
            self.builder.emit(Op::Return, Type::VOID, &[sum]);
        }
        self.builder.finish()
    }

    fn observe(&mut self, word: Value) {
        let shifted = self.builder.binary_with(Op::Multiply, self.builder.read(self.checksum), 31);
        let sum = self.builder.binary(Op::Add, shifted, word);
        self.builder.write(self.checksum, sum);
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn statements(&mut self, depth: u32) {
        let in_scope = (self.arrays.len(), self.structs.len());
        (0..self.random.usize(0..4)).for_each(|_| self.statement(depth));
        if self.random.u8(..4) == 0 {
            self.jump();
        }
        self.arrays.truncate(in_scope.0);
        self.structs.truncate(in_scope.1);
    }

    fn jump(&mut self) {
        let (target, is_loop) = self.pick(&self.targets.clone());
        match self.random.u8(..6) {
            0 if self.builder.function.result != Type::VOID => {
                let result = self.word(1);
                self.builder.emit(Op::Return, Type::VOID, &[result]);
            }
            1..4 if is_loop => self.builder.continue_loop(target, &[]),
            _ => self.builder.exit(target, &[]),
        }
    }

    fn statement(&mut self, depth: u32) {
        match self.random.u8(if depth == 0 { 0..12 } else { 0..20 }) {
            0..4 => {
                let variable = self.pick(&self.words.clone());
                let value = self.word(3);
                self.builder.write(variable, value);
            }
            4 => {
                let value = self.vector(2);
                self.builder.write(self.vector, value);
            }
            5 | 6 => {
                let condition = self.condition(0);
                self.builder.begin_if(condition, Hint::None);
                self.jump();
                self.builder.end();
            }
            7..12 => self.memory_statement(),
            12..16 => {
                let condition = self.condition(2);
                let hint = self.pick(&[Hint::None, Hint::None, Hint::Flatten, Hint::Branch]);
                let construct = self.builder.begin_if(condition, hint);
                self.within(construct, false, |it| {
                    it.statements(depth - 1);
                    it.builder.begin_else();
                    it.statements(depth - 1);
                });
            }
            16 => {
                let selector = self.index(4);
                let construct = self.builder.begin_switch(selector, Hint::None);
                self.within(construct, false, |it| {
                    for cases in [&[][..], &[0, 2], &[1]].into_iter().take(it.random.usize(1..4)) {
                        it.builder.begin_case(cases);
                        it.statements(depth - 1);
                    }
                });
            }
            17 => {
                let construct = self.builder.begin_block();
                self.within(construct, false, |it| it.statements(depth - 1));
            }
            _ => self.counted_loop(depth - 1),
        }
    }

    fn within(&mut self, construct: Construct, is_loop: bool, fill: impl FnOnce(&mut Self)) {
        self.targets.push((construct, is_loop));
        fill(self);
        self.targets.pop();
        self.builder.end();
        if self.random.u8(..3) == 0 {
            let together = self.wave_sum(0);
            self.observe(together);
        }
    }

    fn counted_loop(&mut self, depth: u32) {
        let lane = self.builder.builtin(Builtin::LocalIndex, Type::I32);
        let counts = [lane, self.index(4), self.builder.i32(self.random.u32(0..5))];
        let count = self.pick(&counts);
        let hint =
            self.pick(&[Hint::None, Hint::None, Hint::Unroll, Hint::UnrollBy(2), Hint::KeepLoop]);
        let written =
            [&self.words[..], &[self.checksum, self.vector, self.aggregate, self.reference]]
                .concat();
        let zero = self.builder.i32(0);
        let (construct, counter) = self.builder.begin_loop(&[zero], &written, hint);
        self.counters.push(counter[0]);
        self.within(construct, true, |it| {
            let goes_on = it.builder.compare(Op::UnsignedLess, counter[0], count);
            it.builder.begin_if(goes_on, Hint::None);
            it.builder.begin_else();
            it.builder.exit(construct, &[]);
            it.builder.end();
            it.statements(depth);
            it.builder.begin_continuing();
            if it.random.bool() {
                let variable = it.pick(&it.words.clone());
                let value = it.word(2);
                it.builder.write(variable, value);
            }
            let next = it.builder.binary_with(Op::Add, counter[0], 1);
            it.builder.repeat(&[next]);
            it.counters.pop();
        });
    }
}
