package dev.holdgate.ped.internal.control;

import dev.holdgate.DiskHeadroom;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.internal.control.OwnerStatus.BudgetUse;
import dev.holdgate.ped.internal.control.OwnerStatus.Load;
import dev.holdgate.ped.internal.control.OwnerStatus.PolicyInForce;
import dev.holdgate.ped.internal.policy.live.Rollout;
import dev.holdgate.spi.term.Limit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The request for an {@link OwnerStatus}, and its reply. A part that is absent is CBOR's {@code undefined}. */
final class StatusProtocol {
    static final String STATUS = "status";

    private StatusProtocol() {}

    static void write(CborWriter out, OwnerStatus status) {
        optional(out, status.whyNotReady(), CborWriter::text);
        write(out, status.policy());
        optional(out, status.load(), StatusProtocol::write);
        optional(out, status.budgets(), (_, budgets) -> {
            out.array(budgets.size());
            budgets.forEach(budget -> write(out, budget));
        });
        out.integer(status.disk().freeBytes())
                .integer(Double.doubleToLongBits(status.disk().logBytesPerSecond()));
        optional(out, status.compactionProblem(), CborWriter::text);
        optional(out, status.checkpoint(), (_, file) -> out.text(file.toString()));
    }

    static OwnerStatus read(CborReader in) throws MalformedCborException {
        return new OwnerStatus(
                in.skipUndefined() ? null : in.text(),
                policy(in),
                in.skipUndefined() ? null : load(in),
                in.skipUndefined() ? null : budgets(in),
                new DiskHeadroom(in.integer(), Double.longBitsToDouble(in.integer())),
                in.skipUndefined() ? null : in.text(),
                in.skipUndefined() ? null : Path.of(in.text()));
    }

    private static void write(CborWriter out, PolicyInForce policy) {
        out.text(policy.file().toString()).text(policy.digest()).integer(policy.rules());
        out.integer(policy.destinations());
        if (policy.problem() == null) {
            out.undefined();
        } else {
            out.text(policy.problem().kind().name()).text(policy.problem().message());
        }
    }

    private static PolicyInForce policy(CborReader in) throws MalformedCborException {
        return new PolicyInForce(
                Path.of(in.text()),
                in.text(),
                in.smallInteger(),
                in.smallInteger(),
                in.skipUndefined() ? null : new Rollout.Problem(Rollout.Problem.Kind.valueOf(in.text()), in.text()));
    }

    private static void write(CborWriter out, Load load) {
        out.integer(load.acts()).integer(load.actsInReview());
        out.integer(load.poolBytes()).integer(load.poolCapacityBytes()).integer(load.parkedBytes());
    }

    private static Load load(CborReader in) throws MalformedCborException {
        return new Load(in.smallInteger(), in.smallInteger(), in.integer(), in.integer(), in.integer());
    }

    private static void write(CborWriter out, BudgetUse budget) {
        out.text(budget.rule()).text(budget.per().name());
        optional(out, budget.holder(), CborWriter::text);
        out.text(budget.unit()).integer(budget.used()).integer(budget.limit());
        out.integer(budget.window().toMillis());
    }

    private static List<BudgetUse> budgets(CborReader in) throws MalformedCborException {
        List<BudgetUse> all = new ArrayList<>();
        for (int left = in.array(); left > 0; left--) {
            all.add(new BudgetUse(
                    in.text(),
                    Limit.Per.valueOf(in.text()),
                    in.skipUndefined() ? null : in.text(),
                    in.text(),
                    in.integer(),
                    in.integer(),
                    Duration.ofMillis(in.integer())));
        }
        return all;
    }

    private static <T> void optional(CborWriter out, @Nullable T value, BiConsumer<CborWriter, T> writing) {
        if (value == null) {
            out.undefined();
        } else {
            writing.accept(out, value);
        }
    }
}
