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

    static final Row DIGEST = new Row("cpu-digest", "cpu.LargeDigest.keyedBlake3", "cpu.LargeDigest.b3sum", 1.4);

    static final Row DETECT = new Row("detect-chunk", "cpu.DetectChunk.token", JWT, 0.08);

    static final List<Row> CPU = List.of(
            new Row("small-latency", "cpu.SmallAct.latency", JWT, 1.25),
            new Row("small-throughput", "cpu.SmallAct.throughput", JWT, 0.5),
            new Row("durable-latency", "cpu.SmallAct.durableLatency", APPEND, 1.5),
            new Row("durable-throughput", "cpu.SmallAct.durableThroughput", APPEND, 1.0 / 15),
            new Row("stream-chunk", "cpu.StreamChunk.token", JWT, 0.4),
            DETECT,
            new Row("decode-step", "cpu.DecodeStep.Of256.governed", "cpu.DecodeStep.Of256.ungoverned", 1.15),
            new Row("decode-step-32", "cpu.DecodeStep.Of32.governed", "cpu.DecodeStep.Of32.ungoverned", 1.15),
            new Row("large-host", "cpu.LargeAct.governed", "cpu.LargeAct.copyHashTwiceCopy", 0.8),
            DIGEST);

    static final List<Row> GPU = List.of(
            new Row("gpu-small", "gpu.SmallAct.governed", "gpu.SmallAct.pinnedCopy", 4),
            new Row("gpu-batch", "gpu.SmallBatch.governed", "gpu.SmallBatch.queuedCopies", 0.75),
            new Row("gpu-large", "gpu.LargeAct.governed", "gpu.LargeAct.pinnedCopy", 1.25),
            new Row("gpu-naive", "gpu.LargeAct.governed", "gpu.LargeAct.copyAndHashTwice", 1.0 / 15),
            new Row("gpu-top-k", "gpu.TopK.governed", "gpu.TopK.pinnedCopy", 0.5),
            new Row("gpu-sealed", "gpu.SealedAct.governed", "gpu.SealedAct.copyAndEncrypt", 1.0 / 10));
}
