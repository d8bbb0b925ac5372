package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.PROCESS;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Frames;
import dev.holdgate.ped.internal.log.LogPosition;
import dev.holdgate.ped.internal.policy.source.PolicyText;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The policies' texts, and who made each revocation, through restarts, full disks and retention. */
class AuditTrailTest {
    private static final Revocation BAD = new Revocation(Revocation.Scope.TENANT, "bad");
    private static final Attribution ANN = new Attribution("ann", "unpaid");

    private final SmallLog log = new SmallLog();
    private final Machine machine = log.machine;

    private PolicyText adopt(String text, Map<String, String> files) {
        PolicyText policy = new PolicyText(text, new TreeMap<>(files));
        long epoch = log.state
                .changes()
                .adoptPolicy(new Digest(text.hashCode(), 0, 0, 0))
                .policy();
        log.state.recordPolicy(epoch, policy.encode());
        return policy;
    }

    @Test
    void aPolicyLargerThanAFrameIsKeptOnceAndFoundByItsEpoch() throws Exception {
        PolicyText first = adopt("first", Map.of());
        log.closeSegments(2);
        PolicyText large = adopt("second", Map.of("rules.toml", "é".repeat(Frames.MAX_BODY_BYTES / 2 + 1)));
        machine.pass(ofSeconds(2));
        int pieces = machine.records(Entry.PolicyPiece.class).size();
        machine.kill();
        log.state = machine.open();
        adopt("second", large.files());
        log.state.close();

        assertThat(machine.records(Entry.PolicyPiece.class)).hasSize(pieces);
        assertThat(machine.audit().policy(1L).text()).isEqualTo(first);
        assertThat(large.equals(machine.audit().policy(null).text())).isTrue();
        assertThat(machine.audit().policy(3L).reached()).isFalse();
    }

    @Test
    void retentionLeavesThePoliciesInUseAndWhoMadeTheRevocationsInForce() throws Exception {
        adopt("unused", Map.of());
        PolicyText ofAnOpenAct = adopt("older", Map.of());
        Samples.consume(log.state, log.samples.act(), PROCESS);
        PolicyText inForce = adopt("newer", Map.of("keys.json", "{}"));
        long made = machine.wallMillis;
        log.state.revoke(BAD, ANN);
        log.state.revoke(BAD, new Attribution("bob", "again"));
        log.closeSegments(3);
        log.retain(1);
        log.restartAfter(ofDays(3));
        log.state.compact();
        log.restartAfter(ofSeconds(1));

        assertThat(log.files().has(1)).isFalse();
        assertThat(machine.audit().policy(1L).text()).isNull();
        assertThat(machine.audit().policy(2L).text()).isEqualTo(ofAnOpenAct);
        assertThat(machine.audit().policy(3L).text()).isEqualTo(inForce);
        assertThat(log.state.origins()).containsExactly(new RevocationChange(made, 1, false, BAD, ANN));
    }

    @Test
    void aRevocationOnAFullDiskKeepsWhoMadeIt() {
        machine.disk.full = true;
        log.state.revoke(BAD, ANN);
        machine.losePower();
        machine.open().close();

        assertThat(machine.records(Entry.Revoked.class))
                .map(Entry.Revoked::attribution)
                .containsExactly(ANN);
    }

    @Test
    void aQueryForADayIsGivenLaterChangesAndReadsTheirSegmentOnlyIfItHasMany() throws Exception {
        Instant day = Instant.ofEpochMilli(machine.wallMillis);
        log.closeSegments(1);
        machine.wallMillis += ofDays(2).toMillis();
        log.closeSegments(1);
        log.state.revoke(BAD, ANN);
        log.state.lift(BAD, ANN);
        log.closeSegments(2);
        long crowded = log.headSegment();
        Attribution wordy = new Attribution("ann", "x".repeat(1000));
        for (int i = 0; i < 2; i++) {
            log.state.revoke(BAD, wordy);
            log.state.lift(BAD, wordy);
        }
        log.closeSegments(2);
        log.state.compact();

        List<Entry> changes = new ArrayList<>();
        List<Long> read = new ArrayList<>();
        Machine.intact(machine.audit().between(day, day.plus(ofDays(1))).list(_ -> {}, new Audit.Records() {
            @Override
            public void visit(LogPosition place, Entry entry) {
                read.add(place.segment());
                if (entry instanceof Entry.RevokedOrLifted) {
                    changes.add(entry);
                }
            }

            @Override
            public void skippedOver(Entry.RevokedOrLifted change) {
                changes.add(change);
            }
        }));

        assertThat(changes).hasSize(6).isEqualTo(machine.records(Entry.RevokedOrLifted.class));
        assertThat(read).contains(crowded).doesNotContain(3L);
    }
}
