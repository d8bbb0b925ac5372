package dev.holdgate.internal.generation;

import dev.holdgate.Decoder;
import dev.holdgate.Vocabulary;
import dev.holdgate.internal.sink.Latch;
import dev.holdgate.internal.stream.Streams;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.backend.Regions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The open decoders of one controller. Any thread may call. */
public final class Decoders {
    private final Regions regions;
    private final Streams streams;
    private final Latch latch;
    private final Platform platform;
    private final Set<OpenDecoder> open = ConcurrentHashMap.newKeySet();

    public Decoders(Regions regions, Streams streams, Latch latch, Platform platform) {
        this.regions = regions;
        this.streams = streams;
        this.latch = latch;
        this.platform = platform;
    }

    public Decoder open(Vocabulary vocabulary, boolean onHost) {
        OpenDecoder decoder =
                new OpenDecoder(vocabulary, regions.sampler(onHost), streams, latch, platform, open::remove);
        open.add(decoder);
        return decoder;
    }

    public void close() {
        open.forEach(OpenDecoder::close);
    }
}
