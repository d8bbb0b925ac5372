package dev.holdgate.cli;

import dev.holdgate.cli.serve.ServerTls;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A key with its certificate, which can issue others. */
record Authority(KeyPair keys, X509Certificate certificate) {
    private static final X500Name ROOT = new X500Name("CN=test root");

    static Authority root() throws Exception {
        KeyPair keys = newKeys("EC");
        return new Authority(keys, sign(keys, keys, ROOT, 1));
    }

    /** Returns one for 127.0.0.1 that lasts until this many days from now. */
    Authority issue(String algorithm, String subject, int days) throws Exception {
        KeyPair issued = newKeys(algorithm);
        return new Authority(issued, sign(keys, issued, new X500Name(subject), days));
    }

    private static KeyPair newKeys(String algorithm) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(algorithm.equals("EC") ? 256 : 2048);
        return generator.generateKeyPair();
    }

    @SuppressWarnings("JavaUtilDate") // Bouncy Castle takes nothing else.
    private static X509Certificate sign(KeyPair issuer, KeyPair subject, X500Name name, int days) throws Exception {
        Instant now = Instant.now();
        return new JcaX509CertificateConverter()
                .getCertificate(new JcaX509v3CertificateBuilder(
                                ROOT,
                                BigInteger.valueOf(0xabc),
                                Date.from(now.minus(Duration.ofDays(9))),
                                Date.from(now.plus(Duration.ofDays(days))),
                                name,
                                subject.getPublic())
                        .addExtension(Extension.basicConstraints, true, new BasicConstraints(name.equals(ROOT)))
                        .addExtension(
                                Extension.subjectAlternativeName,
                                false,
                                new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1")))
                        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(issuer.getPrivate())));
    }

    static Path pem(Path file, Object... objects) throws IOException {
        try (JcaPEMWriter out = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            for (Object each : objects) {
                out.writeObject(each);
            }
        }
        return file;
    }

    /** Returns a client's side of TLS, which trusts this one, and presents any other that is given. */
    SSLContext clientContext(Authority presented) throws Exception {
        KeyStore own = KeyStore.getInstance("JKS");
        own.load(null, null);
        if (presented != null) {
            own.setKeyEntry(
                    "own", presented.keys.getPrivate(), new char[0], new X509Certificate[] {presented.certificate});
        }
        KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
        factory.init(own, new char[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(factory.getKeyManagers(), ServerTls.trusting(List.of(certificate)), null);
        return context;
    }
}
