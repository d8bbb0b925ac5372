package dev.holdgate.onnxruntime;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Writes tiny ONNX models. The numbers are those of the fields in onnx.proto. */
final class Graph {
    static final int FLOAT = 1;
    static final int INT64 = 7;
    static final int STRING = 8;
    static final int FLOAT16 = 10;
    static final int UINT32 = 12;

    private final List<Object> fields = new ArrayList<>(List.of(2, "test"));

    /** Starts a model with one input of floats, x. A dimension is a number or a name. */
    Graph(Object... shape) {
        fields.addAll(List.of(11, value("x", FLOAT, shape)));
    }

    Graph output(String name, String operator, int type, Object... shape) {
        List<Object> node = new ArrayList<>(List.of(1, "x", 2, name, 4, operator));
        if (operator.equals("Cast")) {
            node.addAll(List.of(5, message(1, "to", 3, type, 20, 2)));
        }
        fields.addAll(List.of(1, message(node.toArray()), 12, value(name, type, shape)));
        return this;
    }

    /** Adds an input that no node reads. */
    Graph unusedInput(String name, Object... shape) {
        fields.addAll(List.of(11, value(name, FLOAT, shape)));
        return this;
    }

    /** Makes the input an output too, with no node between them. */
    Graph inputAsOutput(Object... shape) {
        fields.addAll(List.of(12, value("x", FLOAT, shape)));
        return this;
    }

    /** Adds an output that is an initializer. */
    Graph weights(String name, float... values) {
        ByteBuffer raw = ByteBuffer.allocate(values.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        raw.asFloatBuffer().put(values);
        fields.addAll(List.of(
                5,
                message(1, values.length, 2, FLOAT, 8, name, 9, raw.array()),
                12,
                value(name, FLOAT, values.length)));
        return this;
    }

    /** Adds an output that is a sequence of tensors. */
    Graph sequence(String name) {
        byte[] type = message(4, message(1, message(1, message(1, FLOAT))));
        fields.addAll(List.of(1, message(1, "x", 2, name, 4, "SequenceConstruct"), 12, message(1, name, 2, type)));
        return this;
    }

    /** Returns all-MiniLM-L6-v2 with the nodes that the guide adds. Protobuf merges a second graph into the first. */
    static byte[] withPooling(byte[] miniLm) {
        byte[] secondAxis = message(1, "axes", 8, 1, 20, 7);
        List<Object> graph = new ArrayList<>(List.of(12, value("embedding", FLOAT, "batch_size", 384)));
        Stream.of(
                        message(1, "attention_mask", 2, "mask", 4, "Cast", 5, message(1, "to", 3, FLOAT, 20, 2)),
                        message(1, "mask", 2, "weights", 4, "Unsqueeze", 5, secondAxis),
                        message(1, "weights", 1, "last_hidden_state", 2, "sums", 4, "MatMul"),
                        message(1, "sums", 2, "pooled", 4, "Flatten"),
                        message(1, "pooled", 2, "length", 4, "ReduceL2", 5, secondAxis),
                        message(1, "pooled", 1, "length", 2, "embedding", 4, "Div"))
                .forEach(node -> graph.addAll(List.of(1, node)));
        byte[] pooling = message(7, message(graph.toArray()));
        return ByteBuffer.allocate(miniLm.length + pooling.length)
                .put(miniLm)
                .put(pooling)
                .array();
    }

    OrtSession open() throws OrtException {
        return OrtEnvironment.getEnvironment()
                .createSession(message(1, 8, 7, message(fields.toArray()), 8, message(2, 13)));
    }

    private static byte[] value(String name, int type, Object... shape) {
        Object[] dimensions = Stream.of(shape)
                .flatMap(size -> Stream.of(1, message(size instanceof String ? 2 : 1, size)))
                .toArray();
        return message(1, name, 2, message(1, message(1, type, 2, message(dimensions))));
    }

    private static byte[] message(Object... fields) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        try {
            for (int i = 0; i < fields.length; i += 2) {
                switch (fields[i + 1]) {
                    case Integer number -> out.writeInt64((int) fields[i], number);
                    case String text -> out.writeString((int) fields[i], text);
                    default -> out.writeByteArray((int) fields[i], (byte[]) fields[i + 1]);
                }
            }
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
