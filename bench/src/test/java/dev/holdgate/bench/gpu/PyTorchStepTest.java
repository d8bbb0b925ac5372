package dev.holdgate.bench.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.bench.Requests;
import dev.holdgate.testing.Outside;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import org.junit.jupiter.api.Test;

class PyTorchStepTest {
    /** Only the few dozen likely tokens of a row have a higher logit. */
    static final float LIKELY = 12;

    /** Returns a token's logit in the first row. */
    static float logit(long token) {
        return Requests.logits(1, Requests.VOCABULARY).memory().getAtIndex(ValueLayout.JAVA_FLOAT, token);
    }

    @Test
    void itSamplesALikelyToken() throws IOException {
        String python = System.getenv("HOLDGATE_PYTHON");
        if (python == null) {
            Outside.missing("HOLDGATE_PYTHON (run .ci/python)");
            return;
        }
        PyTorchStep step = new PyTorchStep();
        step.rows = 1;
        step.open(python, "cpu");
        try {
            assertThat(logit(Long.parseLong(step.run(2)))).isGreaterThan(LIKELY);
        } finally {
            step.close();
        }
    }
}
