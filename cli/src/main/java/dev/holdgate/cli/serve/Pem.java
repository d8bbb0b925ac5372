package dev.holdgate.cli.serve;

import dev.holdgate.format.Utf8Text;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/** Reads certificates and private keys from PEM files. One file may have both. */
final class Pem {
    private static final int MAX_BYTES = 4 << 20;

    private Pem() {}

    static List<X509Certificate> certificates(Path file) throws IOException {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Object each : read(file)) {
            if (each instanceof X509CertificateHolder holder) {
                try {
                    certificates.add(new JcaX509CertificateConverter().getCertificate(holder));
                } catch (GeneralSecurityException e) {
                    throw new IOException(file + " has a certificate that cannot be read", e);
                }
            }
        }
        if (certificates.isEmpty()) {
            throw new IOException(file + " has no certificate in PEM");
        }
        return certificates;
    }

    static PrivateKey privateKey(Path file) throws IOException {
        for (Object each : read(file)) {
            if ((each instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : each) instanceof PrivateKeyInfo key) {
                return new JcaPEMKeyConverter().getPrivateKey(key);
            }
        }
        throw new IOException(file + " has no private key in PEM, or only an encrypted one");
    }

    private static List<Object> read(Path file) throws IOException {
        String text = text(file);
        try (PEMParser parser = new PEMParser(new StringReader(text))) {
            List<Object> objects = new ArrayList<>();
            for (Object each; (each = parser.readObject()) != null; ) {
                objects.add(each);
            }
            return objects;
        } catch (IOException | RuntimeException e) {
            throw new IOException(file + " is not valid PEM", e);
        }
    }

    /** Reads a small text file. A failure's message names it. */
    static String text(Path file) throws IOException {
        try (InputStream in = new FileInputStream(file.toFile())) {
            return Utf8Text.ofFile(in.readNBytes(MAX_BYTES), file.toString());
        }
    }
}
