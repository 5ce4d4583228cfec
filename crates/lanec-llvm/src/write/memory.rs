//! Addresses, loads and stores, with their facts as metadata.

use std::fmt::Write;

use lanec_ir::{AddressSpace, Constant, Flags, Op, Operation, Type, TypeData, Value};

use super::large_values::Held;
use super::{Operand, Writer};

/// Set in the integer of a narrow pointer that is not null, since zero is a valid address there.
const NARROW_MARK: u64 = 1 << 32;

impl Writer<'_> {
    pub(super) fn address(&mut self, instruction: Value) -> Operand {
        let (operation, types) = (self.function[instruction], &self.module.types);
        let (ty, operands, accessed) =
            (self.ty(operation.ty), self.operands(instruction), operation.accessed_type());
        let (unit, count) = match (operation.op, &types[accessed]) {
            (Op::Local, _) => return self.allocate(accessed, operation.immediates[1], ty),
            (Op::Member, TypeData::Struct(fields)) => (
                1,
                Operand::new("i64", self.member_offset(fields, operation.immediates[1] as usize)),
            ),
            (Op::Offset, _) => (self.size(accessed), operands[1].clone()),
            (_, TypeData::Vector(Type::BOOL, _)) => {
                return self.unsupported("the address of a boolean in a vector");
            }
            _ => (self.stride(accessed), operands[1].clone()),
        };
        let base = self.function.operands(instruction)[0];
        self.starts_at_null[instruction] =
            self.starts_at_null[base] || self.function[base].op == Op::Zero;
        let is_inside = operation.op == Op::Member || operation.flags.contains(Flags::IN_BOUNDS);
        let bounds = if is_inside && !self.starts_at_null[instruction] { "inbounds " } else { "" };
        let unit = if unit == 1 { "i8".into() } else { format!("[{unit} x i8]") };
        let address =
            self.emit(&ty, format_args!("getelementptr {bounds}{unit}, {}, {count}", operands[0]));
        if !self.dialect.is_portable()
            && self.is_uniform[instruction]
            && self.is_device_memory(instruction)
        {
            self.attach(self.dialect.uniform_attachment(), String::new());
        }
        address
    }

    pub(super) fn allocate(&mut self, held: Type, alignment: u32, ty: String) -> Operand {
        let (name, alignment, held) =
            (self.fresh("%v"), alignment.max(self.alignment(held)), self.ty(held));
        let space = self.dialect.space_number(AddressSpace::Function).unwrap_or(0);
        _ = writeln!(
            self.allocations,
            "  {name} = alloca {held}, align {alignment}, addrspace({space})"
        );
        Operand { ty, text: name }
    }

    pub(super) fn copy_bytes(
        &mut self,
        target: &Held,
        source: &Held,
        count: &Operand,
        is_volatile: bool,
    ) -> Operand {
        let name = format!("llvm.memcpy.p{}.p{}.{}", target.space(), source.space(), count.ty);
        let parameters =
            || format!("{}, {}, {}, i1", target.address.ty, source.address.ty, count.ty);
        self.declare("void", &name, parameters, "");
        self.emit(
            "void",
            format_args!("call void @{name}({target}, {source}, {count}, i1 {is_volatile})"),
        )
    }

    pub(super) fn access(&mut self, instruction: Value) -> Operand {
        let (function, operation, operands) =
            (self.function, self.function[instruction], self.operands(instruction));
        let is_volatile = operation.flags.contains(Flags::VOLATILE);
        let (sources, volatile) = (function.operands(instruction), Operand::new("i1", is_volatile));
        if operation.op == Op::CopyBytes {
            let [target, source] = [0, 1].map(|index| Held {
                address: operands[index].clone(),
                alignment: operation.immediates[index].max(1),
            });
            return self.copy_bytes(&target, &source, &operands[2], is_volatile);
        }
        let stored = sources.get(1).map(|&value| function[value]);
        let held = stored.unwrap_or(operation).ty;
        let alignment = Some(operation.immediates[0])
            .filter(|&given| given > 0)
            .unwrap_or_else(|| self.alignment(held));
        if stored.is_some_and(|value| value.op == Op::Zero)
            && self.module.types.is_aggregate(held)
            && self.has_plain_zero(held)
        {
            let target = Held { address: operands[0].clone(), alignment };
            let (name, count) = (format!("llvm.memset.p{}.i64", target.space()), self.size(held));
            self.declare("void", &name, || format!("{}, i8, i64, i1", operands[0].ty), "");
            return self.emit(
                "void",
                format_args!("call void @{name}({target}, i8 0, i64 {count}, {volatile})"),
            );
        }
        let (ty, pointer, volatile) =
            (self.ty(operation.ty), &operands[0], if is_volatile { "volatile " } else { "" });
        let result = match operands.get(1) {
            Some(value) => self
                .emit(&ty, format_args!("store {volatile}{value}, {pointer}, align {alignment}")),
            None => {
                self.emit(&ty, format_args!("load {volatile}{ty}, {pointer}, align {alignment}"))
            }
        };
        self.attach_access_facts(&operation);
        result
    }

    /// An integer's least value and the one past its greatest, unless it may have any.
    pub(super) fn range(&mut self, operation: &Operation) -> Option<(Operand, Operand)> {
        let ((least, greatest), lane) = (
            self.module.facts(operation.facts).range?,
            self.module.types.component_type(operation.ty),
        );
        let (least, beyond) = (self.splat(lane, least), self.splat(lane, greatest.wrapping_add(1)));
        (lane.is_int() && least.text != beyond.text).then_some((least, beyond))
    }

    fn attach_access_facts(&mut self, operation: &Operation) {
        if operation.op == Op::Load && operation.is_pure() {
            self.attach("invariant.load", String::new());
        }
        if let Some((least, beyond)) = self.range(operation).filter(|_| operation.op == Op::Load) {
            self.attach("range", format!("{least}, {beyond}"));
        }
        let Some(alias_type) =
            self.module.facts(operation.facts).alias_type.filter(|&ty| ty != Type::I8)
        else {
            return;
        };
        // The root is clang's, so that accesses in the device libraries are told apart from ours too.
        let root = self.node("!\"Simple C/C++ TBAA\"".into());
        let bytes = self.node(format!("!\"omnipotent char\", {root}, i64 0"));
        let name = lanec_cl_builtins::Number::of(alias_type, true)
            .map_or("any pointer", |number| number.name());
        let node = self.node(format!("!\"{name}\", {bytes}, i64 0"));
        self.attach("tbaa", format!("{node}, {node}, i64 0"));
    }

    /// Programs compare pointers as integers, and take the null pointer to be zero.
    pub(super) fn pointer_conversion(&mut self, instruction: Value) -> Operand {
        let (operation, source) =
            (self.function[instruction], self.function.operands(instruction)[0]);
        let (ty, value, source_type) =
            (self.ty(operation.ty), self.operand(source), self.function[source].ty);
        match operation.op {
            Op::SpaceCast => self.cast("addrspacecast", &value, &ty),
            Op::PointerToInt if self.is_narrow(source_type) && self.starts_at_null[source] => {
                let null = self.constant(source_type, &Constant::Zero);
                let [end, start] =
                    [value, null].map(|pointer| self.cast("ptrtoint", &pointer, "i32"));
                let distance = self.binary("sub", &end, start.text);
                let number = self.cast("sext", &distance, "i64");
                self.cast("trunc", &number, &ty)
            }
            Op::PointerToInt if self.is_narrow(source_type) => {
                let null = self.constant(source_type, &Constant::Zero);
                let exists = self.emit("i1", format_args!("icmp ne {value}, {}", null.text));
                let address = self.cast("ptrtoint", &value, "i64");
                let marked = self.binary("or", &address, NARROW_MARK);
                let number = self.select(&exists, &marked, 0);
                self.cast("trunc", &number, &ty)
            }
            Op::PointerToInt => self.cast("ptrtoint", &value, &ty),
            _ if self.is_narrow(operation.ty) => {
                let null = self.constant(operation.ty, &Constant::Zero);
                let exists = self.emit("i1", format_args!("icmp ne {value}, 0"));
                let pointer = self.cast("inttoptr", &value, &ty);
                self.select(&exists, &pointer, null.text)
            }
            _ => self.cast("inttoptr", &value, &ty),
        }
    }
}
