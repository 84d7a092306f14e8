//! A private CA with a server and a client certificate, made for one test.

use std::fs;

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair, PKCS_ECDSA_P256_SHA256};
use tempfile::TempDir;

pub struct Certificates(TempDir);

impl Certificates {
    pub fn generate() -> Self {
        let folder = TempDir::new().unwrap();
        let write = |name: String, pem: String| fs::write(folder.path().join(name), pem).unwrap();
        let new_key = || KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).unwrap();
        let (mut authority, key) = (CertificateParams::default(), new_key());
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "test CA");
        write("ca.pem".into(), authority.self_signed(&key).unwrap().pem());
        let issuer = Issuer::new(authority, key);
        for party in ["server", "client"] {
            let (subject, key) = (CertificateParams::new(["127.0.0.1".to_owned()]).unwrap(), new_key());
            write(format!("{party}.pem"), subject.signed_by(&key, &issuer).unwrap().pem());
            write(format!("{party}.key"), key.serialize_pem());
        }
        Self(folder)
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// For `Redis::start`: TLS in place of the plain port.
    pub fn server_config(&self, wants_client_certificate: bool) -> String {
        let [certificate, key, authority] = ["server.pem", "server.key", "ca.pem"].map(|name| self.path(name));
        let clients = if wants_client_certificate { "yes" } else { "no" };
        format!(
            "port 0\ntls-port PORT\ntls-cert-file {certificate}\ntls-key-file {key}\ntls-ca-cert-file {authority}\ntls-auth-clients {clients}"
        )
    }
}
