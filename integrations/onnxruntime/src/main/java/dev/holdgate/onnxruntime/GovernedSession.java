package dev.holdgate.onnxruntime;

import static java.util.Objects.requireNonNull;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensorLike;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import dev.holdgate.Batch;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import java.lang.ref.Reference;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * Runs a model, and holds its outputs in place of returning them. Each is held from the runtime's own memory, and never
 * passes through the Java heap.
 *
 * <p>If the session runs on the backend's GPU, the outputs stay there and their custody is {@code device}. Otherwise the
 * runtime puts them in host memory, and it is {@code host}, or {@code emulated} on the emulated backend. The runtime's
 * own copy is freed but not wiped.
 *
 * <p>Any thread may call. It closes neither the session nor the controller. Do not close the session or an input while
 * a run is in progress.
 */
public final class GovernedSession {
    private final Egress egress;
    private final OrtSession session;
    private final Map<String, NodeInfo> declared;
    private final JavaHandles handles;
    private final OrtApi api;
    private final Location outputLocation;

    /**
     * Governs a session. Whoever keeps the session itself can still run it ungoverned.
     *
     * @throws IllegalStateException if the session is closed, or the version of ONNX Runtime is not from 1.16 to 1.29
     */
    public GovernedSession(Egress egress, OrtSession session) throws OrtException {
        this(egress, session, OrtApi::new);
    }

    /** @param linker given the address of the runtime's table of functions */
    GovernedSession(Egress egress, OrtSession session, LongFunction<OrtApi> linker) throws OrtException {
        this.egress = requireNonNull(egress, "egress");
        this.session = requireNonNull(session, "session");
        this.handles = new JavaHandles();
        this.declared = session.getOutputInfo();
        this.api = linker.apply(handles.api());
        this.outputLocation = Location.forOutputs(api, handles.of(session), egress.gpu());
    }

    /** Holds every output under one intent, and returns the acts by name, in the model's order. */
    public Map<String, Held> run(Map<String, ? extends OnnxTensorLike> inputs, Intent intent) throws OrtException {
        Map<String, Intent> outputs = new LinkedHashMap<>();
        declared.keySet().forEach(name -> outputs.put(name, intent));
        return run(inputs, outputs);
    }

    /**
     * Holds the outputs that are named, each under its own intent. If it throws, nothing stays held.
     *
     * @throws IllegalArgumentException if the model has no such output, or it is no tensor of numbers
     */
    public Map<String, Held> run(Map<String, ? extends OnnxTensorLike> inputs, Map<String, Intent> outputs)
            throws OrtException {
        outputs.values().forEach(intent -> requireNonNull(intent, "intent"));
        Map<String, Held> held = new LinkedHashMap<>();
        try (Outputs values = new Outputs(api)) {
            compute(inputs, List.copyOf(outputs.keySet()), values);
            outputs.forEach((name, intent) -> held.put(name, egress.hold(values.tensor(name), intent)));
            return Collections.unmodifiableMap(held);
        } catch (RuntimeException | Error failure) {
            held.values().forEach(Held::cancel);
            throw failure;
        } finally {
            // An input may lie in a direct buffer that only its tensor keeps alive, and an output may be that input.
            Reference.reachabilityFence(inputs);
        }
    }

    /**
     * Holds one {@code [batch, ...]} output as an act for each of the rows, as {@link Egress#hold(Tensor, List)} does.
     *
     * @throws IllegalArgumentException also if there are no rows
     */
    public Batch run(Map<String, ? extends OnnxTensorLike> inputs, String output, List<Rows> rows) throws OrtException {
        if (rows.isEmpty()) {
            throw new IllegalArgumentException("a batch needs at least one row");
        }
        try (Outputs values = new Outputs(api)) {
            compute(inputs, List.of(output), values);
            return egress.hold(values.tensor(output), rows);
        } finally {
            Reference.reachabilityFence(inputs);
        }
    }

    private void compute(Map<String, ? extends OnnxTensorLike> inputs, List<String> outputs, Outputs values)
            throws OrtException {
        outputs.forEach(this::requireNumbers);
        // This throws if the session is closed, when its pointer must not be used.
        Set<String> known = session.getInputNames();
        try (Binding binding = new Binding(api, handles.of(session))) {
            for (Map.Entry<String, ? extends OnnxTensorLike> input : inputs.entrySet()) {
                String name = input.getKey();
                if (!known.contains(name)) {
                    throw new OrtException("the model has no input '" + name + "', only " + known);
                }
                binding.bindInput(name, handles.of(name, input.getValue()));
            }
            binding.run(outputs, outputLocation, values);
        }
    }

    /** Saves running the model for an output that could not be held. */
    private void requireNumbers(String output) {
        NodeInfo node = declared.get(output);
        if (node == null) {
            throw new IllegalArgumentException("the model has no output '" + output + "', only " + declared.keySet());
        }
        if (!(node.getInfo() instanceof TensorInfo info)) {
            throw OutputInfo.refused(output, "is a sequence or a map");
        }
        if (info.type == OnnxJavaType.STRING || info.type == OnnxJavaType.UNKNOWN) {
            throw OutputInfo.refused(output, "has the type " + info.type);
        }
    }
}
