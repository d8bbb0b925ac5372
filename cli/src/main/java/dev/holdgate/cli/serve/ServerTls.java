package dev.holdgate.cli.serve;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** The server's side of TLS. A renewed certificate is taken up with no restart. */
public final class ServerTls {
    private record Identity(PrivateKey key, List<X509Certificate> chain) {}

    private ServerTls() {}

    /**
     * Reads the files, which are PEM.
     *
     * @param clientAuthorities the certificates that issue those of clients, or null if no client has one
     */
    public static SSLContext context(Path certificate, Path key, @Nullable Path clientAuthorities) throws IOException {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    new KeyManager[] {
                        new Keys(new ChangingFiles<>(List.of(certificate, key), () -> identity(certificate, key)))
                    },
                    clientAuthorities == null ? new TrustManager[0] : trusting(Pem.certificates(clientAuthorities)),
                    null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException("TLS cannot be set up: " + e.getMessage(), e);
        }
    }

    /** Returns what trusts these certificates and those that they issue, and no others. */
    public static TrustManager[] trusting(Collection<? extends java.security.cert.Certificate> authorities)
            throws IOException, GeneralSecurityException {
        KeyStore anchors = KeyStore.getInstance(KeyStore.getDefaultType());
        anchors.load(null, null);
        for (java.security.cert.Certificate authority : authorities) {
            anchors.setCertificateEntry("anchor " + anchors.size(), authority);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(anchors);
        return factory.getTrustManagers();
    }

    private static Identity identity(Path certificate, Path keyFile) throws IOException {
        List<X509Certificate> chain = Pem.certificates(certificate);
        PrivateKey key = Pem.privateKey(keyFile);
        if (!belongs(key, chain.getFirst())) {
            throw new IOException(
                    keyFile + " is not the RSA, EC or EdDSA key of the first certificate in " + certificate);
        }
        return new Identity(key, chain);
    }

    private static boolean belongs(PrivateKey key, X509Certificate certificate) {
        try {
            Signature signature = Signature.getInstance(
                    switch (key.getAlgorithm()) {
                        case "RSA" -> "SHA256withRSA";
                        case "EC" -> "SHA256withECDSA";
                        default -> "EdDSA";
                    });
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(certificate.getPublicKey());
            return signature.verify(signed);
        } catch (GeneralSecurityException _) {
            return false;
        }
    }

    /** A handshake asks for an alias, and then for its key and its chain. It fails, and no worse, if they change in between. */
    private static final class Keys extends X509ExtendedKeyManager {
        private static final String ALIAS = "server";

        private final ChangingFiles<Identity> identity;

        Keys(ChangingFiles<Identity> identity) {
            this.identity = identity;
        }

        @Override
        public @Nullable String chooseEngineServerAlias(
                String keyType, Principal @Nullable [] issuers, @Nullable SSLEngine engine) {
            Identity now = identity.get();
            return now.chain.getFirst().getPublicKey().getAlgorithm().equals(keyType) ? ALIAS : null;
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return identity.get().key;
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return identity.get().chain.toArray(X509Certificate[]::new);
        }

        @Override
        public @Nullable String chooseServerAlias(
                String keyType, Principal @Nullable [] issuers, @Nullable Socket socket) {
            return chooseEngineServerAlias(keyType, issuers, null);
        }

        @Override
        public String[] getServerAliases(String keyType, Principal @Nullable [] issuers) {
            return new String[] {ALIAS};
        }

        @Override
        public @Nullable String chooseClientAlias(
                String[] keyTypes, Principal @Nullable [] issuers, @Nullable Socket socket) {
            return null;
        }

        @Override
        public String[] getClientAliases(String keyType, Principal @Nullable [] issuers) {
            return new String[0];
        }
    }
}
