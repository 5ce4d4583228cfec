// flags: -T lib_6_8
struct [NodeTrackRWInputSharing] Job { float weight; uint2 grid : SV_DispatchGrid; };
struct Piece { float2 place; uint ids[2]; };
RWStructuredBuffer<uint> sums : register(u2);

[Shader("node")] [NodeLaunch("broadcasting")] [NodeMaxDispatchGrid(4, 2, 1)] [NumThreads(8, 1, 1)]
[NodeID("spread", 3)] [NodeIsProgramEntry] [NodeLocalRootArgumentsTableIndex(2)]
void first(globallycoherent RWDispatchNodeInputRecord<Job> job, uint thread : SV_GroupIndex,
           [MaxRecords(4)] [NodeID("gather", 2)] NodeOutput<Piece> one,
           [MaxRecordsSharedWith(one)] [NodeArraySize(5)] [AllowSparseNodes] NodeOutputArray<Piece> many,
           [MaxRecords(3)] EmptyNodeOutput signal) {
    GroupNodeOutputRecords<Piece> pieces = one.GetGroupNodeOutputRecords(2);
    pieces[thread & 1].ids[1] = job.Get().weight;
    Barrier(job, DEVICE_SCOPE | GROUP_SYNC);
    pieces[0].place = job.FinishedCrossGroupSharing();
    pieces.OutputComplete();
    if (many[2].IsValid()) many[3].GetThreadNodeOutputRecords(1).OutputComplete();
    signal.GroupIncrementOutputCount(1);
}

[Shader("node")] [NodeLaunch("coalescing")] [NumThreads(8, 1, 1)] [NodeID("gather", 2)]
void second([MaxRecords(4)] GroupNodeInputRecords<Piece> pieces, uint thread : SV_GroupIndex) {
    if (thread < pieces.Count()) InterlockedAdd(sums[0], pieces[thread].ids[1]);
}

[Shader("node")] [NodeLaunch("thread")] [NodeMaxRecursionDepth(3)] [NodeShareInputOf("other", 1)]
void third(ThreadNodeInputRecord<Piece> piece, [MaxRecords(1)] NodeOutput<Piece> third) {
    ThreadNodeOutputRecords<Piece> next = third.GetThreadNodeOutputRecords(GetRemainingRecursionLevels() > 0);
    next.Get() = piece.Get();
    next.OutputComplete();
}
