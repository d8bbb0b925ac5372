/** The Holdgate API. Packages under {@code internal} serve Holdgate's other modules and may change in any release. */
module dev.holdgate {
    requires com.fasterxml.jackson.core;
    requires com.lmax.disruptor;
    requires jdk.jfr;
    requires org.bouncycastle.provider;
    requires static jdk.incubator.vector;
    requires static transitive org.jspecify;

    exports dev.holdgate;
    exports dev.holdgate.data;
    exports dev.holdgate.format;
    exports dev.holdgate.format.act;
    exports dev.holdgate.format.age;
    exports dev.holdgate.format.authority;
    exports dev.holdgate.format.cbor;
    exports dev.holdgate.format.digest;
    exports dev.holdgate.format.json;
    exports dev.holdgate.format.pattern;
    exports dev.holdgate.format.sampling;
    exports dev.holdgate.format.tensor;
    exports dev.holdgate.platform;
    exports dev.holdgate.spi;
    exports dev.holdgate.spi.backend;
    exports dev.holdgate.spi.ped;
    exports dev.holdgate.spi.state;
    exports dev.holdgate.spi.term;

    uses dev.holdgate.Egress.Builder.Factory;
    uses dev.holdgate.format.pattern.Detector;

    provides dev.holdgate.Egress.Builder.Factory with
            dev.holdgate.internal.controller.ControllerFactory;
}
