package dev.holdgate.region.internal.host;

import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.tensor.Reducer;
import dev.holdgate.region.internal.device.Bulk;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Derivation;
import dev.holdgate.region.internal.device.Span;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The host has no launches to save, but it hashes small spans together, one in each lane of a vector. */
record HostBulk(HostDevice device) implements Bulk {
    @Override
    public List<Measurement> capture(Tensor batch, List<Tensor> rows, List<Contents> targets) throws Refusal {
        return device.capture(rows, targets);
    }

    @Override
    public List<Measurement> measure(List<Contents> batch) {
        return device.measureFirst(batch);
    }

    @Override
    public List<Measurement> reduce(List<Derivation> derivations) {
        List<Contents> results = new ArrayList<>(derivations.size());
        for (Derivation derivation : derivations) {
            MemorySegment source = device.view(derivation.source());
            if (derivation.isInPlace()) {
                Reducer.reduceInPlace(derivation.plan(), source);
            } else {
                Reducer.reduce(
                        derivation.plan(),
                        source,
                        device.view(derivation.target().span()));
            }
            results.add(derivation.target());
        }
        return measure(results);
    }

    @Override
    public void unstage(Span span) {}

    @Override
    public void wipe(List<Span> spans) {
        spans.forEach(span -> device.wipe(span).join());
    }
}
