package dev.holdgate.bench;

import java.util.List;

/**
 * One comparison. Its benchmarks are named from this package down.
 *
 * @param target the most that ours may cost, as a multiple of the baseline
 */
record Row(String name, String ours, String baseline, double target) {
    private static final String JWT = "cpu.Jwt.mintAndVerify";
    private static final String APPEND = "cpu.Append.appendAndSync";

    static final Row DIGEST = new Row("cpu-digest", "cpu.LargeDigest.keyedBlake3", "cpu.LargeDigest.b3sum", 1.15);

    static final Row DETECT = new Row("detect-chunk", "cpu.DetectChunk.token", JWT, 0.1);

    /** It is timed only when it is named. */
    static final Row SMALL_STEP =
            new Row("decode-step-32", "cpu.DecodeStep.Of32.governed", "cpu.DecodeStep.Of32.ungoverned", 1.15);

    static final List<Row> CPU = List.of(
            new Row("small-latency", "cpu.SmallAct.latency", JWT, 0.4),
            new Row("small-throughput", "cpu.SmallAct.throughput", JWT, 0.2),
            new Row("batch-row", "cpu.BatchRow.governed", JWT, 0.12),
            new Row("sparse-latency", "cpu.SparseAct.governed", "cpu.SparseAct.jwtAndWrite", 0.8),
            new Row("durable-latency", "cpu.SmallAct.durableLatency", APPEND, 0.6),
            new Row("durable-throughput", "cpu.SmallAct.durableThroughput", APPEND, 0.03),
            new Row("stream-chunk", "cpu.StreamChunk.token", JWT, 0.03),
            DETECT,
            new Row("decode-step", "cpu.DecodeStep.Of256.governed", "cpu.DecodeStep.Of256.ungoverned", 1.15),
            SMALL_STEP,
            new Row("large-host", "cpu.LargeAct.governed", "cpu.LargeAct.copyHashTwiceCopy", 0.45),
            DIGEST);

    static final List<Row> GPU = List.of(
            new Row("gpu-small", "gpu.SmallAct.governed", "gpu.SmallAct.pinnedCopy", 6),
            new Row("gpu-batch", "gpu.SmallBatch.governed", "gpu.SmallBatch.queuedCopies", 0.75),
            new Row("gpu-large", "gpu.LargeAct.governed", "gpu.LargeAct.pinnedCopy", 1.1),
            new Row("gpu-naive", "gpu.LargeAct.governed", "gpu.LargeAct.copyAndHashTwice", 0.05),
            new Row("gpu-top-k", "gpu.TopK.governed", "gpu.TopK.pinnedCopy", 0.15),
            new Row("gpu-sealed", "gpu.SealedAct.governed", "gpu.SealedAct.copyAndEncrypt", 0.05),
            new Row("gpu-decode", "gpu.DecodeStep.governed", "gpu.PyTorchStep.sample", 1.25),
            new Row("gpu-busy", "gpu.BusyLoop.governed", "gpu.BusyLoop.ungoverned", 1.02));
}
