//! The signatures, one row at a time.

use lanec_ir::SystemValue;

use super::Reflection;
use crate::metadata::entry_points::{STREAM_TAG, USED_COLUMNS_TAG};
use crate::read::Result;
use crate::read::metadata::{Name, Node, name};
use crate::signature::INPUTS;
use crate::signature::semantics::SEMANTICS;

/// `D3D12_SIGNATURE_PARAMETER_DESC`
#[derive(Clone)]
pub struct Parameter {
    pub semantic: Name,
    pub index: u32,
    /// This is `u32::MAX` for a value that lies in no row.
    pub register: u32,
    pub system_value: u32,
    pub component_type: u32,
    pub mask: u8,
    /// The columns that an input always reads, or that an output never writes.
    pub usage_mask: u8,
    pub stream: u32,
    pub minimum_precision: u32,
    pub(in crate::read) is_input: bool,
    /// These are DXIL's own numbers, which only a listing shows.
    pub(in crate::read) scalar: u32,
    pub(in crate::read) interpolation: u32,
}

/// Gives the `D3D_NAME` of a semantic. Tessellation factors have one for each domain.
fn system_value(kind: u32, domain: u32) -> u32 {
    const ISOLINES: u32 = 1;
    const TRIANGLES: u32 = 2;
    const LINE_DETAIL: u32 = 15;
    let Some(semantic) = SEMANTICS.iter().find(|semantic| semantic.kind == kind) else { return 0 };
    match (semantic.value, domain) {
        (SystemValue::TessFactor, ISOLINES) => LINE_DETAIL,
        (SystemValue::TessFactor | SystemValue::InsideTessFactor, TRIANGLES) => {
            semantic.container_kind + 2
        }
        _ => semantic.container_kind,
    }
}

/// Gives the `D3D_REGISTER_COMPONENT_TYPE` and the `D3D_MIN_PRECISION` of one of DXIL's scalars.
fn register_type(scalar: u32) -> (u32, u32) {
    match scalar {
        1 | 5 => (1, 0),
        3 => (1, 5),
        4 => (2, 0),
        2 => (2, 4),
        9 => (3, 0),
        8 => (3, 1),
        _ => (0, 0),
    }
}

impl Reflection {
    pub(super) fn read_signatures(&mut self, lists: Node, knows_usage: bool) -> Result<()> {
        for (list, elements) in lists.operands().take(self.signatures.len()).enumerate() {
            // DXC takes a patch's values for outputs even where a domain shader reads them.
            let is_input = list == INPUTS;
            for element in elements.operands() {
                let first = self.first_row(element, is_input, knows_usage)?;
                for (row, index) in (0..).zip(element.at(4).operands()) {
                    let index = index.number()?;
                    let register = first.register.wrapping_add(row);
                    self.signatures[list].push(Parameter { index, register, ..first.clone() });
                }
            }
        }
        Ok(())
    }

    fn first_row(&self, element: Node, is_input: bool, knows_usage: bool) -> Result<Parameter> {
        let number = |index| element.at(index).number();
        let (scalar, kind, columns, register) = (number(2)?, number(3)?, number(7)?, number(8)?);
        let first_column = if register == u32::MAX { 0 } else { number(9)? & 3 };
        let extra = |tag| element.at(10).tagged(tag).number_or_zero();
        let mask = ((1 << columns.min(4)) - 1) << first_column;
        let used = if knows_usage { extra(USED_COLUMNS_TAG) << first_column } else { mask };
        let (semantic, (component_type, minimum_precision)) =
            (element.at(1).text(), register_type(scalar));
        Ok(Parameter {
            semantic: if kind == 0 { name(semantic) } else { name(&semantic.to_ascii_uppercase()) },
            index: 0,
            register,
            system_value: system_value(kind, self.state.domain),
            component_type,
            mask: mask as u8,
            usage_mask: if is_input { used } else { !used & 0xf } as u8,
            stream: extra(STREAM_TAG),
            minimum_precision,
            is_input,
            scalar,
            interpolation: number(5)?,
        })
    }
}
