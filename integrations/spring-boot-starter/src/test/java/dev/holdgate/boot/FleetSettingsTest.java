package dev.holdgate.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdgate.Code;
import dev.holdgate.fleet.PostgresFleet;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import dev.holdgate.testkit.LocalPostgres;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class FleetSettingsTest extends Applications {
    @Test
    void aRevocationOnAnotherNodeStopsTheApplicationsModel() throws IOException {
        assumeTrue(LocalPostgres.programs().isPresent() || System.getenv("CI") != null, "PostgreSQL is not installed");
        try (LocalPostgres postgres = new LocalPostgres(LocalPostgres.programs().orElseThrow())) {
            start(
                    beans -> beans.registerBean(StubModel.class, StubModel::new),
                    "holdgate.tenant-claim=tenant",
                    "holdgate.fleet.url=" + postgres.url(),
                    "holdgate.fleet.lease=20s");
            StubModel model = context.getBean(StubModel.class);
            signIn("acme");
            assertThat(model.call("Hi")).isEqualTo(StubModel.SCREENED);

            try (EmbeddedPed other = EmbeddedPed.open(
                    directory.resolve("policy.yaml"), directory.resolve("other"), PostgresFleet.at(postgres.url()))) {
                other.revoke(Revocation.tenant("acme"));
            }

            assertThat(Site.denial(() -> model.call("Hi")).code()).isEqualTo(Code.REVOCATION_STATE_MISMATCH);
            assertThat(context.getBean(HoldgateProperties.class).toString()).doesNotContain("jdbc");
            stop();
        }
    }

    @Test
    void settingsThatWouldLeaveTheNodeAloneOrBeIgnoredStopTheStart() {
        String url = "holdgate.fleet.url=jdbc:postgresql://127.0.0.1:1/unused";

        assertThatThrownBy(() -> start(_ -> {}, "holdgate.fleet.url=")).hasMessageContaining("fleet.url is not set");
        assertThatThrownBy(() -> start(_ -> {}, "holdgate.fleet.lease=5s"))
                .hasMessageContaining("fleet.url is not set");
        assertThatThrownBy(() -> start(_ -> {}, url, "holdgate.checkpoint=c"))
                .hasMessageContaining("holdgate.checkpoint");
        assertThatThrownBy(() -> start(_ -> {}, url, "holdgate.fleet.lease=1h")).hasMessageContaining("20 seconds");
    }
}
