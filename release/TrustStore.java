import module java.base;

/** Writes the certificates in a directory as a Java trust store, which has no password and no dates. */
final class TrustStore {
    static void main(String[] args) throws IOException, GeneralSecurityException {
        System.setProperty("keystore.pkcs12.certProtectionAlgorithm", "NONE");
        System.setProperty("keystore.pkcs12.macAlgorithm", "NONE");
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        CertificateFactory certificates = CertificateFactory.getInstance("X.509");
        try (Stream<Path> files = Files.list(Path.of(args[0]))) {
            for (Path file : files.sorted().toList()) {
                store.setCertificateEntry(
                        file.getFileName().toString(),
                        certificates.generateCertificate(new ByteArrayInputStream(Files.readAllBytes(file))));
            }
        }
        try (OutputStream out = Files.newOutputStream(Path.of(args[1]))) {
            store.store(out, null);
        }
    }
}
