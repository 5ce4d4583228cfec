//! The built-ins that are generic over types of the program's own: those of pipes, blocks and
//! generic pointers. Each becomes a call of a row of the table whose name starts with `__`.

use lanec_ir::{AddressSpace, OpaqueType};
use lanec_source::{Span, Symbol};
use lanec_syntax::{Name, Parse};

use super::call::Arguments;
use super::overloads::Candidate;
use crate::parse::Parser;
use crate::program::{Initializer, Kind, NodeId, Storage};
use crate::types::{Ty, TypeKind, UINT, VOID};

type Special<'a> = fn(&mut Parser<'a>, Symbol, Arguments, Span) -> Parse<NodeId>;

/// The access qualifier that a function needs of its pipe, if it reads or writes one.
fn needed_access(function: &str) -> Option<&'static str> {
    match function {
        "read_pipe"
        | "reserve_read_pipe"
        | "commit_read_pipe"
        | "work_group_reserve_read_pipe"
        | "work_group_commit_read_pipe"
        | "sub_group_reserve_read_pipe"
        | "sub_group_commit_read_pipe" => Some("read_only"),
        "write_pipe"
        | "reserve_write_pipe"
        | "commit_write_pipe"
        | "work_group_reserve_write_pipe"
        | "work_group_commit_write_pipe"
        | "sub_group_reserve_write_pipe"
        | "sub_group_commit_write_pipe" => Some("write_only"),
        _ => None,
    }
}

impl<'a> Parser<'a> {
    pub(super) fn special_call(&self, name: Symbol) -> Option<Special<'a>> {
        let name = Some(self.text(name)).filter(|_| self.options.version >= 200)?;
        match name {
            _ if needed_access(name).is_some() => Some(Self::pipe_call),
            "get_pipe_num_packets" | "get_pipe_max_packets" => Some(Self::pipe_call),
            "to_global" | "to_local" | "to_private" => Some(Self::space_cast),
            "enqueue_kernel" => Some(Self::enqueue_kernel),
            "get_kernel_work_group_size"
            | "get_kernel_preferred_work_group_size_multiple"
            | "get_kernel_sub_group_count_for_ndrange"
            | "get_kernel_max_sub_group_size_for_ndrange" => Some(Self::block_query),
            _ => None,
        }
    }

    fn row_named(&mut self, name: Symbol, suffix: &str, span: Span) -> Parse<Candidate> {
        let row_name = format!("__{}{suffix}", self.text(name));
        let row_name = self.cursor.context.names.intern(&row_name);
        let found = self.builtin_candidates(row_name).first().cloned();
        found.ok_or_else(|| {
            self.error(span, format!("these are not the arguments of `{}`", self.text(name)))
        })
    }

    /// Calls a row of the table. `hidden` holds the arguments that the source does not spell out.
    fn call_row(
        &mut self,
        mut row: Candidate,
        given: Arguments,
        hidden: &[NodeId],
        span: Span,
    ) -> Parse<NodeId> {
        row.parameters.truncate(row.parameters.len().saturating_sub(hidden.len()));
        let mut arguments = self.converted_arguments(&row, given, span)?;
        arguments.extend_from_slice(hidden);
        self.call_node(&row, &arguments, span)
    }

    fn size_and_alignment(&mut self, ty: Ty, span: Span) -> Parse<[NodeId; 2]> {
        let layout = self.complete_layout(ty, span)?;
        Ok([layout.size, layout.alignment.into()]
            .map(|bytes| self.integer(UINT, bytes.into(), span)))
    }

    fn pipe_call(&mut self, name: Symbol, mut arguments: Arguments, span: Span) -> Parse<NodeId> {
        let Some(TypeKind::Pipe(packet, end)) =
            arguments.first().map(|&pipe| self.type_kind_of(pipe))
        else {
            return Err(self.error(
                span,
                format!("the first argument of `{}` must be a pipe", self.text(name)),
            ));
        };
        let text = self.text(name);
        let (access, suffix) = match end {
            OpaqueType::ReadPipe => ("read_only", "_ro"),
            _ => ("write_only", "_wo"),
        };
        let needed = needed_access(text);
        if let Some(needed) = needed.filter(|&needed| needed != access) {
            return Err(self.error(span, format!("`{text}` needs a `{needed}` pipe")));
        }
        // The rows are named as clang names its calls.
        let moves_a_packet = matches!(text, "read_pipe" | "write_pipe");
        let suffix = match needed {
            _ if moves_a_packet => format!("_{}", arguments.len()),
            None => suffix.into(),
            Some(_) => String::new(),
        };
        if moves_a_packet
            && matches!(arguments.len(), 2 | 4)
            && let Some(pointer) = arguments.last_mut()
        {
            if self
                .program
                .types
                .pointee(self.program[*pointer].ty)
                .is_none_or(|pointee| pointee.id != packet.id)
            {
                return Err(self.error(
                    self.program[*pointer].span,
                    format!("this must point to a `{}`", self.spell(packet)),
                ));
            }
            *pointer = self.untyped(*pointer)?;
        }
        let row = self.row_named(name, &suffix, span)?;
        let hidden = self.size_and_alignment(packet, span)?;
        self.call_row(row, arguments, &hidden, span)
    }

    /// Casts a pointer to `generic void *`.
    fn untyped(&mut self, pointer: NodeId) -> Parse<NodeId> {
        let ty = self.program.types.pointer(VOID.in_space(AddressSpace::Generic));
        self.cast(pointer, ty, self.program[pointer].span)
    }

    fn space_cast(&mut self, name: Symbol, arguments: Arguments, span: Span) -> Parse<NodeId> {
        let pointee = arguments
            .first()
            .and_then(|&pointer| self.program.types.pointee(self.program[pointer].ty));
        let (Some(pointee), &[pointer]) = (pointee, &arguments[..]) else {
            return Err(self.error(span, format!("`{}` takes one pointer", self.text(name))));
        };
        let row = self.row_named(name, "", span)?;
        let pointer = self.untyped(pointer)?;
        let space = self.program.types.pointee(row.result).and_then(|untyped| untyped.space);
        let call = self.call_node(&row, &[pointer], span)?;
        let ty = self.program.types.pointer(Ty { space, ..pointee });
        Ok(self.converted(call, ty))
    }

    /// Gives the four arguments that stand for a block: its entry point, its captures, and their
    /// size and alignment. Also gives how many `local` pointers it takes.
    fn block_arguments(&mut self, block: NodeId) -> Parse<([NodeId; 4], usize)> {
        let function = self.known_block(block)?;
        let span = self.program[block].span;
        let types = &self.program.types;
        let data = &self.program[function];
        let signature = &types.signatures[data.signature];
        let is_local_pointer = |&ty: &Ty| {
            types.pointee(ty).is_some_and(|pointee| pointee.space == Some(AddressSpace::Workgroup))
        };
        if signature.result != VOID || !signature.parameters.iter().all(is_local_pointer) {
            return Err(self.error(
                span,
                "a block that is enqueued returns `void` and takes only `local` pointers",
            ));
        }
        let count = signature.parameters.len();
        let captures = data.captures.expect("a block has captures");
        let [size, alignment] = self.size_and_alignment(self.program[captures].ty, span)?;
        Ok(([self.node(Kind::BlockKernel(function), UINT, span), block, size, alignment], count))
    }

    /// A private object that holds `initializer`.
    fn temporary(&mut self, ty: Ty, initializer: Initializer, span: Span) -> (NodeId, NodeId) {
        let variable =
            self.new_variable(Name { symbol: Symbol::EMPTY, span }, ty, Storage::Automatic);
        self.program.variables[variable].initializer = Some(initializer);
        let ty = self.program[variable].ty;
        (
            self.node(Kind::Temporary(variable), ty, span),
            self.node(Kind::Variable(variable, 0), ty, span),
        )
    }

    fn range_address(&mut self, range: NodeId) -> Parse<NodeId> {
        let ty = self.program.types.intern(TypeKind::NdRange);
        let span = self.program[range].span;
        let range = self.convert(range, ty)?;
        let (object, _) = self.temporary(ty, Initializer::Value(range), span);
        self.address_of(object, span)
    }

    fn block_query(&mut self, name: Symbol, mut arguments: Arguments, span: Span) -> Parse<NodeId> {
        let row = self.row_named(name, "_impl", span)?;
        let block = arguments
            .pop()
            .ok_or_else(|| self.error(span, format!("`{}` takes a block", self.text(name))))?;
        let ranges = arguments
            .into_iter()
            .map(|range| self.range_address(range))
            .collect::<Parse<Arguments>>()?;
        let hidden = self.block_arguments(block)?.0;
        self.call_row(row, ranges, &hidden, span)
    }

    fn enqueue_kernel(
        &mut self,
        name: Symbol,
        mut arguments: Arguments,
        span: Span,
    ) -> Parse<NodeId> {
        let Some(position @ (3 | 6)) = arguments
            .iter()
            .position(|&each| matches!(self.type_kind_of(each), TypeKind::Block(_)))
        else {
            return Err(self
                .error(span, "`enqueue_kernel` takes a block as its fourth or seventh argument"));
        };
        let sizes: Arguments = arguments.drain(position + 1..).collect();
        let (block, local_count) = self.block_arguments(arguments.remove(position))?;
        if sizes.len() != local_count {
            return Err(
                self.error(span, "`enqueue_kernel` takes one size for each parameter of its block")
            );
        }
        arguments[2] = self.range_address(arguments[2])?;
        arguments.resize(6, self.integer(UINT, 0, span));

        let size_type = self.program.types.address(false);
        let sizes = (0..)
            .zip(sizes)
            .map(|(index, size)| Ok((index, Initializer::Value(self.convert(size, size_type)?))));
        let sizes = sizes.collect::<Parse<_>>()?;
        let array_type = self.program.types.array(size_type, Some(local_count as u32));
        let (initialized, again) = self.temporary(array_type, Initializer::Parts(sizes), span);
        let mut hidden = block.to_vec();
        for index in 0..local_count {
            let position = self.integer(UINT, index as i128, span);
            let size = self.index(if index == 0 { initialized } else { again }, position, span)?;
            hidden.push(self.address_of(size, span)?);
        }
        let mut row = self.row_named(name, "", span)?;
        row.parameters.extend(std::iter::repeat_n(VOID, local_count));
        self.call_row(row, arguments, &hidden, span)
    }
}
