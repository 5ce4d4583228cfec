//! Sends the aggregates that jumps carry through locals instead. Promotion then makes a parameter
//! of each part.
//!
//! ```text
//! %r = if %c { exit %a } { exit %b }    =>    %home = local
//!                                             if %c { store %home, %a; exit } { store %home, %b; exit }
//!                                             %r = load %home
//! ```

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use lanec_ir::{
    AddressSpace, Construct, Function, FunctionId, Module, Op, Operation, Region, Traits, Type,
    Types,
};
use lanec_ir::{Value, Values};

use crate::analysis::outline::Join;

pub(crate) fn lower_aggregate_merges(module: &mut Module, id: FunctionId) {
    let pointer = module.types.pointer(AddressSpace::Function);
    let (homes, loads) = Default::default();
    let mut pass = Demotion {
        types: &module.types,
        function: &mut module.functions[id],
        pointer,
        homes,
        loads,
    };
    pass.region(Region::BODY, &[]);
}

struct Demotion<'m> {
    types: &'m Types,
    function: &'m mut Function,
    pointer: Type,
    /// For each aggregate parameter, its local and the latest load of that.
    homes: SecondaryMap<Value, PackedOption<Value>>,
    loads: SecondaryMap<Value, PackedOption<Value>>,
}

impl Demotion<'_> {
    fn append(
        &mut self,
        region: Region,
        operation: Operation,
        operands: &[Value],
        origin: Value,
    ) -> Value {
        let value = self.function.create_like(operation, operands, region, origin);
        self.function[region].instructions.push(value);
        value
    }

    fn load(&mut self, region: Region, parameters: &[Value]) {
        for &parameter in parameters {
            if let Some(home) = self.homes[parameter].expand() {
                let load = Operation::new(Op::Load, self.function[parameter].ty);
                self.loads[parameter] = self.append(region, load, &[home], parameter).into();
            }
        }
    }

    fn region(&mut self, region: Region, parameters: &[Value]) {
        let instructions = std::mem::take(&mut self.function[region].instructions);
        self.load(region, parameters);
        for instruction in instructions {
            for operand in self.function.operands_mut(instruction) {
                *operand = self.loads[*operand].expand().unwrap_or(*operand);
            }
            let operation = self.function[instruction];
            let construct = operation.op.has(Traits::CONSTRUCT).then(|| operation.construct());
            if let Some(construct) = construct {
                self.make_homes(region, construct);
            }
            if let Some(join) = Join::fed_by(&operation) {
                self.store_operands(region, instruction, join);
            }
            self.function[region].instructions.push(instruction);
            if let Some(construct) = construct {
                self.construct(region, construct);
            }
        }
    }

    fn make_homes(&mut self, region: Region, construct: Construct) {
        let data = &self.function[construct];
        let inner = data.regions.iter().flat_map(|&inner| &self.function[inner].parameters);
        for parameter in inner.chain(&data.results).copied().collect::<Values>() {
            let ty = self.function[parameter].ty;
            if self.types.is_aggregate(ty) {
                let local = Operation::new(Op::Local, self.pointer).with_accessed_type(ty);
                self.homes[parameter] = self.append(region, local, &[], parameter).into();
            }
        }
    }

    fn store_operands(&mut self, region: Region, jump: Value, join: Join) {
        let mut kept = Values::new();
        for slot in 0..self.function.operands(jump).len() {
            let operand = self.function.operands(jump)[slot];
            match self.homes[join.parameters(self.function)[slot]].expand() {
                Some(home) => drop(self.append(
                    region,
                    Operation::new(Op::Store, Type::VOID),
                    &[home, operand],
                    jump,
                )),
                None => kept.push(operand),
            }
        }
        self.function.set_operands(jump, &kept);
    }

    fn construct(&mut self, parent: Region, construct: Construct) {
        let data = self.function[construct].clone();
        // A continuing region also sees the body's parameters, but not the body's loads of them.
        let mut in_sight = Values::new();
        for &region in &data.regions {
            in_sight.extend_from_slice(&self.function[region].parameters);
            self.region(region, &in_sight);
        }
        self.load(parent, &data.results);
        for region in data.regions {
            self.function[region].parameters.retain(|parameter| self.homes[*parameter].is_none());
        }
        self.function[construct].results.retain(|result| self.homes[*result].is_none());
    }
}
