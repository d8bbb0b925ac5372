package dev.holdgate.fleet.internal.node;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.format.act.ActId;
import dev.holdgate.spi.state.Deferral;
import dev.holdgate.spi.state.Mark;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Marks against duplicates, which must be claimed in the database before their act is validated. Any thread may call. */
final class SharedMarks {
    private static final String CLAIM = """
        with respelt as (select act from holdgate.marks where mark = any(?::bytea[]) and until > now()),
        claimed as (
            insert into holdgate.marks as m select ?::bytea, ?::text, now() + ? * interval '1 ms'
            where not exists (select from respelt) on conflict (mark) do update
            set act = case when m.until <= now() then excluded.act else m.act end,
                until = case when m.until <= now() then excluded.until else m.until end
            returning act)
        select act from respelt union all select act from claimed""";

    private final Map<ActId, Claim> claims = new ConcurrentHashMap<>();

    /** Only the worker uses it. */
    private final Set<String> toClear = new HashSet<>();

    private final Database database;
    private final DatabaseWorker worker;
    private final NodeLease lease;
    private final ActiveRules activeRules;

    /** A mark, with the pseudonyms of its spellings in place of values that may be large. */
    record HashedMark(Mark mark, List<String> spellings) {}

    private record Claim(List<HashedMark> marks, CompletableFuture<Optional<Denied>> answer) {}

    SharedMarks(Database database, NodeLease lease, DatabaseWorker worker, ActiveRules activeRules) {
        this.lease = lease;
        this.database = database;
        this.worker = worker;
        this.activeRules = activeRules;
    }

    /** Returns if the act has claimed these marks. Otherwise it starts the claim, and throws a {@link Deferral}. */
    void require(ActId act, List<HashedMark> marks) throws Refusal {
        Claim claim = claims.get(act);
        if (claim == null || !claim.marks.equals(marks)) {
            CompletableFuture<Optional<Denied>> answer = new CompletableFuture<>();
            claim = new Claim(marks, answer);
            claims.put(act, claim);
            try {
                worker.execute(() -> answer.complete(claim(act, marks)));
            } catch (RuntimeException | Error e) {
                answer.complete(DatabaseWorker.FAILED);
                throw e;
            }
        }
        if (!claim.answer.isDone() || claim.answer.join().isPresent()) {
            throw new Deferral(claim.answer);
        }
    }

    private Optional<Denied> claim(ActId act, List<HashedMark> marks) {
        try {
            var _ = lease.require();
            tidy();
            for (HashedMark wanted : marks) {
                Mark mark = wanted.mark;
                activeRules.note(mark.rule(), mark.window());
                byte[][] spellings = wanted.spellings.stream()
                        .map(text -> Database.key(text))
                        .toArray(byte[][]::new);
                String holder = database.query(
                                CLAIM,
                                row -> row.getString(1),
                                Arrays.copyOfRange(spellings, 1, spellings.length),
                                spellings[0],
                                act.toString(),
                                mark.window().toMillis())
                        .getFirst();
                if (!holder.equals(act.toString())) {
                    return Optional.of(mark.repeats(holder));
                }
            }
            return Optional.empty();
        } catch (SQLException e) {
            return Optional.of(Database.unanswered(e));
        } catch (Refusal lapsed) {
            return Optional.of(lapsed.denied());
        } catch (RuntimeException | Error _) {
            return DatabaseWorker.FAILED;
        }
    }

    void end(ActId act, boolean spent) {
        if (!claims.isEmpty() && claims.containsKey(act)) {
            if (!spent) {
                worker.execute(() -> toClear.add(act.toString()));
            }
            claims.remove(act);
        }
    }

    void clear(Collection<String> acts) throws SQLException {
        database.execute("delete from holdgate.marks where act = any(?)", (Object) acts.toArray(String[]::new));
    }

    /** The worker calls it before each claim, and a few times a second. */
    void tidy() throws SQLException {
        if (!toClear.isEmpty()) {
            clear(toClear);
            toClear.clear();
        }
    }
}
