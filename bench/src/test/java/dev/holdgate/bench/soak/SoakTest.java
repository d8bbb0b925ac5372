package dev.holdgate.bench.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.ped.Revocation;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SoakTest {
    @Test
    void everyKindOfActEndsAsItShouldThroughReloadsARevocationAndALift() throws IOException {
        try (Site site = new Site()) {
            Traffic traffic = new Traffic(site);
            for (int acts = 0; acts < 2000; acts += Traffic.ROUND_ACTS) {
                traffic.round();
            }

            assertThat(traffic.table().toString())
                    .contains(Stream.of(Kind.values()).map(kind -> kind.title).toList())
                    .containsPattern("revoked by turns \\| \\d+ EF-031; \\d+ released")
                    .contains("| Revocations and lifts | 2 |", "| Reloads | 2 |");
        }
    }

    @Test
    void anActThatEndsWronglyFailsTheSoak() throws IOException {
        try (Site site = new Site()) {
            site.ped().revoke(Revocation.everything());

            assertThatThrownBy(new Traffic(site)::round).hasMessageContaining("ended as EF-031");
        }
    }

    @Test
    void steadyGrowthIsALeak() {
        Trend trend = new Trend(Gauge.FILES, LongStream.range(20, 56).boxed().toList());

        assertThat(trend.isFlat()).isFalse();
        assertThat(Trend.table(List.of(trend)).toString()).contains("| +18 | 2, exceeded |");
    }

    @Test
    void neitherTheWarmUpNorOneSpikeIsALeak() {
        List<Long> samples = List.of(1L, 9L, 19L, 20L, 20L, 20L, 20L, 20L, 20L, 20L, 20L, 90L);

        assertThat(new Trend(Gauge.FILES, samples).isFlat()).isTrue();
    }
}
