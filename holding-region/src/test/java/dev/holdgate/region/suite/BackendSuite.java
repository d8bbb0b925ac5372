package dev.holdgate.region.suite;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * What every backend must do, seen through the public API. Every case, whatever its outcome, ends by checking that the
 * whole pool is free again and holds only zeros.
 */
public abstract class BackendSuite
        implements DeliveryCases,
                ProducerCases,
                TamperingCases,
                PieceCases,
                ViewCases,
                ManagedTensorCases,
                LimitCases,
                LandingCases,
                RetiredSlotCases,
                EndingCases,
                RoundingCases,
                ReductionCases,
                BatchCases,
                SealingCases,
                ParkingCases,
                SamplingCases {
    private Harness harness;

    /** Opens the rig of one test, or aborts the test if its hardware is absent. */
    protected abstract Rig openRig();

    @Override
    public final Harness harness() {
        return harness;
    }

    @BeforeEach
    final void openHarness() {
        harness = new Harness(openRig());
    }

    @AfterEach
    final void checkThePoolAndClose() {
        try (Harness ending = harness) {
            if (ending != null) {
                ending.assertSoundAtTheEnd();
            }
        }
    }
}
