package dev.holdgate.openai;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdmissionTest {
    private static Admission with(int maxRequests, int requestsPerSecond) {
        return new Admission(new Limits(maxRequests, 1 << 20, requestsPerSecond, Duration.ofSeconds(1), Duration.ZERO));
    }

    @Test
    void aTenantThatFillsTheServerLeavesRoomForOthers() throws ApiException {
        Admission admission = with(8, 1_000_000);
        List<Admission.Place> places = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            places.add(admission.enter("big"));
        }

        assertThatThrownBy(() -> admission.enter("big")).hasMessageContaining("8 requests");
        admission.enter("small").leave();
        places.getFirst().leave();
        admission.enter("big");
    }

    @Test
    void eachTenantHasItsOwnRate() throws ApiException {
        Admission admission = with(8, 1);

        assertThatThrownBy(() -> {
                    while (true) {
                        admission.enter("big").leave();
                    }
                })
                .hasMessageContaining("1 requests a second");
        admission.enter("small");
    }

    @Test
    void oneTenantsLargeBodiesKeepOutNeitherSmallOnesNorAnothers() throws ApiException {
        Admission admission = with(65_536, 1_000_000);
        List<Admission.Place> large = new ArrayList<>();

        assertThatThrownBy(() -> {
                    while (true) {
                        large.add(admission.enter("big"));
                        large.getLast().take(Integer.MAX_VALUE);
                    }
                })
                .hasMessageContaining("large requests");
        admission.enter("big").take(1000);
        admission.enter("small").take(1 << 20);
        large.getFirst().leave();
        admission.enter("big").take(1 << 20);
    }
}
