//! Binding tables, which give registers to the resources that the source leaves without.
//!
//! A table is rows of cells between commas. A row ends at a line's end or a semicolon, and the
//! first names the columns: `ResourceName`, `Binding` and `Space`, in any order.

use lanec_ir::{GlobalKind, Module, Register, RegisterClass};

pub fn apply_binding_table(module: &mut Module, text: &str) -> Result<(), String> {
    let rows = text.split([';', '\n']).filter(|row| !row.trim().is_empty());
    let mut rows = rows
        .map(|row| row.split(',').map(|cell| cell.trim().trim_matches('"')).collect::<Vec<_>>());
    let titles = rows.next().unwrap_or_default();
    let column = |title: &str| {
        let position = titles.iter().position(|given| given.eq_ignore_ascii_case(title));
        position.ok_or_else(|| format!("the first row names no column `{title}`"))
    };
    let columns = [column("ResourceName")?, column("Binding")?, column("Space")?];
    for row in rows {
        if row.len() != titles.len() {
            return Err(format!(
                "the row `{}` does not have {} cells",
                row.join(", "),
                titles.len()
            ));
        }
        let [name, binding, space] = columns.map(|column| row[column]);
        let register = register(binding)
            .ok_or_else(|| format!("`{binding}` is not a register such as `t0`"))?;
        let space =
            number(space).ok_or_else(|| format!("`{space}` is not the number of a space"))?;
        for data in module.globals.values_mut().filter(|data| data.name == name) {
            if let GlobalKind::Resource(resource) = &mut data.kind
                && resource.register.is_none()
                && RegisterClass::of(&module.types[data.ty]) == register.class
            {
                (resource.register, resource.space) = (Some(register), Some(space));
            }
        }
    }
    Ok(())
}

fn register(text: &str) -> Option<Register> {
    let class = *RegisterClass::ALL.iter().find(|class| text.starts_with(class.letter()))?;
    Some(Register { class, index: number(&text[1..])? })
}

fn number(text: &str) -> Option<u32> {
    lanec_source::literal::parse_integer(text).ok()?.value.try_into().ok()
}
