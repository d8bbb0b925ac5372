package dev.holdgate.ped.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.ped.PolicyException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import org.junit.jupiter.api.Test;

class PolicyExceptionTest extends PolicyFiles {
    @Test
    @SuppressWarnings("BanSerializableRead")
    void itSurvivesSerialisation() throws Exception {
        PolicyException thrown = new PolicyException(problems(write(text(deny("a", "x: 1"), deny("b", "y: 1")))));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(thrown);
        }

        var copy = (PolicyException) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();

        assertThat(copy).hasMessage(thrown.getMessage());
        assertThat(copy.problems()).hasSize(2).isEqualTo(thrown.problems());
    }
}
