//! `IDxcResult` and `IDxcOperationResult`.

use crate::blob::Blob;
use crate::com::{self, Com, HResult, Interface, Out, Status, interface};
use crate::ids::Guid;

/// `DXC_OUT_KIND`, as far as lanec has such outputs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OutputKind {
    None = 0,
    Object = 1,
    Errors = 2,
    Pdb = 3,
    Hash = 4,
    Disassembly = 5,
    Preprocessed = 6,
    Text = 7,
    Reflection = 8,
    RootSignature = 9,
    Remarks = 11,
}

struct NamedOutput {
    kind: OutputKind,
    blob: Com,
    /// The file that a flag has named for it. The library itself writes no file.
    name: Option<String>,
}

pub(crate) struct Outcome {
    status: HResult,
    primary: OutputKind,
    /// These are sorted by kind.
    outputs: Vec<NamedOutput>,
}

static INTERFACES: [Interface<Outcome>; 1] = [interface!([OPERATION_RESULT, RESULT]
    Outcome::status,
    Outcome::result,
    Outcome::errors,
    Outcome::has_output,
    Outcome::output,
    Outcome::output_count,
    Outcome::kind_by_index,
    Outcome::primary_kind,
)];

impl Outcome {
    pub(crate) fn new(status: HResult, primary: OutputKind) -> Outcome {
        Outcome { status, primary, outputs: Vec::new() }
    }

    pub(crate) fn failure(status: HResult, message: impl std::fmt::Display) -> Outcome {
        let errors = Blob::utf8(&format!("{message}\n"));
        Outcome::new(status, OutputKind::None).with(OutputKind::Errors, errors, None)
    }

    /// A success whose object is this blob.
    pub(crate) fn of_object(object: Com) -> Outcome {
        Outcome::new(HResult::OK, OutputKind::Object).with(OutputKind::Object, object, None).with(
            OutputKind::Errors,
            Blob::utf8(""),
            None,
        )
    }

    pub(crate) fn with(mut self, kind: OutputKind, blob: Com, name: Option<&str>) -> Outcome {
        let position = self.outputs.partition_point(|output| output.kind < kind);
        self.outputs.insert(position, NamedOutput { kind, blob, name: name.map(String::from) });
        self
    }

    pub(crate) fn into_object(self) -> Com {
        com::create(&INTERFACES, self)
    }

    /// An output with the name of its file.
    pub(crate) fn named_output(&self, kind: OutputKind) -> Option<(Com, Option<&str>)> {
        self.find(kind as u32).map(|output| (output.blob.share(), output.name.as_deref()))
    }

    fn find(&self, kind: u32) -> Option<&NamedOutput> {
        self.outputs.iter().find(|output| output.kind as u32 == kind)
    }

    fn status(&self, status: Out<HResult>) -> Status {
        status.set(self.status)
    }

    fn result(&self, blob: Out<Option<Com>>) -> Status {
        blob.set(self.find(self.primary as u32).map(|output| output.blob.share()))
    }

    fn errors(&self, blob: Out<Option<Com>>) -> Status {
        blob.set(self.find(OutputKind::Errors as u32).map(|output| output.blob.share()))
    }

    fn has_output(&self, kind: u32) -> bool {
        self.find(kind).is_some()
    }

    fn output(
        &self,
        kind: u32,
        id: Option<&Guid>,
        blob: Out<Option<Com>>,
        name: Out<Option<Com>>,
    ) -> Status {
        let output = self.find(kind);
        let status = blob.fill(|| output.ok_or(HResult::INVALID_ARGUMENT)?.blob.query(id));
        name.offer(status.ok().and(output).and_then(|it| it.name.as_deref()).map(Blob::wide));
        status
    }

    fn output_count(&self) -> u32 {
        self.outputs.len() as u32
    }

    fn kind_by_index(&self, index: u32) -> u32 {
        self.outputs.get(index as usize).map_or(OutputKind::None, |output| output.kind) as u32
    }

    fn primary_kind(&self) -> u32 {
        self.primary as u32
    }
}
