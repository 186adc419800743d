package io.gluepublisher.aws.priming;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.HexFormat;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;

/**
 * A self-signed certificate for 127.0.0.1, made anew each time so that no key is shipped. Java has
 * no public API for that, so it is written as DER, in the order of RFC 5280.
 */
final class LoopbackCertificate {
  private static final int SEQUENCE = 0x30;
  private static final char[] NO_PASSWORD = {};

  private static final byte[] SERIAL_NUMBER = HexFormat.of().parseHex("020101");
  private static final byte[] SHA256_WITH_RSA =
      HexFormat.of().parseHex("300d06092a864886f70d01010b0500");
  private static final byte[] VERSION_3 = HexFormat.of().parseHex("a003020102");

  /** The one extension: a subjectAltName with the address. */
  private static final byte[] FOR_LOOPBACK =
      HexFormat.of().parseHex("a3133011300f0603551d110408300687047f000001");

  private final KeyStore store = KeyStore.getInstance("JKS");

  LoopbackCertificate() throws GeneralSecurityException, IOException {
    // RSA of this length, as AWS's endpoints have.
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    KeyPair keys = generator.generateKeyPair();
    byte[] name = new X500Principal("CN=priming").getEncoded();
    byte[] validity = der(SEQUENCE, time("200101000000Z"), time("491231000000Z"));
    byte[] signed =
        der(
            SEQUENCE,
            VERSION_3,
            SERIAL_NUMBER,
            SHA256_WITH_RSA,
            name,
            validity,
            name,
            keys.getPublic().getEncoded(),
            FOR_LOOPBACK);
    Signature signature = Signature.getInstance("SHA256withRSA");
    signature.initSign(keys.getPrivate());
    signature.update(signed);
    byte[] whole = der(SEQUENCE, signed, SHA256_WITH_RSA, der(0x03, new byte[1], signature.sign()));
    Certificate certificate =
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(whole));
    store.load(null, null);
    store.setKeyEntry("priming", keys.getPrivate(), NO_PASSWORD, new Certificate[] {certificate});
  }

  SSLContext forServer() throws GeneralSecurityException {
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, NO_PASSWORD);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }

  /** These trust this certificate and no other. */
  TrustManager[] forClient() throws GeneralSecurityException {
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    return trust.getTrustManagers();
  }

  private static byte[] time(String text) {
    return der(0x17, text.getBytes(UTF_8));
  }

  /** Each value here is shorter than 128 bytes, or longer than 255. */
  private static byte[] der(int tag, byte[]... parts) {
    int length = Stream.of(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > 127) {
      out.write(0x82);
      out.write(length >> 8);
    }
    out.write(length);
    Stream.of(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }
}
