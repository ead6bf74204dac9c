//! Where the hub can be reached, and so which `Host` and `Origin` a request may have.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};

use serde::{Deserialize, Serialize};
use url::{Host, Position, Url};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Addresses {
    /// For a browser on this machine.
    pub local: Url,
    /// For other devices, if any can reach it.
    pub shared: Option<Url>,
    /// It listens on more than loopback.
    pub is_exposed: bool,
}

impl Addresses {
    /// `name` is what the user called the address that is `bound`. `public` is a tunnel's or a proxy's.
    pub fn new(bound: SocketAddr, name: &str, public: Option<Url>) -> Result<Self, url::ParseError> {
        let url = |ip| Url::parse(&format!("http://{}", SocketAddr::new(ip, bound.port())));
        let (ip, is_exposed) = (bound.ip(), !bound.ip().is_loopback());
        let on_network = match Host::parse(name) {
            _ if !is_exposed || public.is_some() => None,
            Ok(Host::Domain(name)) => Some(Url::parse(&format!("http://{name}:{}", bound.port()))),
            _ if ip.is_unspecified() => outward_address().map(url),
            _ => Some(url(ip)),
        };
        let local = url(if ip.is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { ip })?;
        Ok(Self { local, shared: public.or(on_network.transpose()?), is_exposed })
    }

    /// For a link that may be opened on any device.
    pub fn best(&self) -> &Url {
        self.shared.as_ref().unwrap_or(&self.local)
    }

    /// A name that someone else controls can be made to resolve to this machine. A literal address cannot.
    /// Any port will do, since one may be forwarded.
    pub(crate) fn admits_host(&self, header: &str) -> bool {
        let url = Url::parse(&format!("http://{header}"))
            .ok()
            .filter(|_| !header.contains(['/', '@', '\\', '?', '#']));
        let Some(host) = url.as_ref().and_then(Url::host) else { return false };
        match host {
            _ if self.shared.as_ref().and_then(Url::host).is_some_and(|shared| shared == host) => true,
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => self.is_exposed || address.is_loopback(),
            Host::Ipv6(address) => self.is_exposed || address.is_loopback(),
        }
    }

    /// Only the hub's own pages. A tunnel may have put another `host` in place of the public one.
    pub(crate) fn admits_origin(&self, origin: &str, host: &str) -> bool {
        match &self.shared {
            Some(shared) if origin == &shared[..Position::AfterPort] => true,
            Some(shared) if shared.authority().eq_ignore_ascii_case(host) => false,
            _ => origin.strip_prefix("http://").is_some_and(|authority| authority.eq_ignore_ascii_case(host)),
        }
    }
}

/// This machine's address on its default route. Connecting a UDP socket sends nothing.
fn outward_address() -> Option<IpAddr> {
    let socket = UdpSocket::bind("0.0.0.0:0").ok()?;
    socket.connect("192.0.2.1:9").and_then(|()| socket.local_addr()).ok().map(|address| address.ip())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hubs_own_names_are_admitted() {
        let public = Url::parse("https://afk.example.org").ok();
        let tunnelled = Addresses::new("127.0.0.1:4321".parse().unwrap(), "127.0.0.1", public).unwrap();
        for host in ["127.0.0.1:4321", "LOCALHOST:9", "[::1]:4321", "afk.example.org"] {
            assert!(tunnelled.admits_host(host), "{host}");
        }
        for host in
            ["", "10.0.0.2", "example.org", "localhost.example.org", "example.org@localhost", "localhost/x"]
        {
            assert!(!tunnelled.admits_host(host), "{host}");
        }
        for origin in ["http://127.0.0.1:4321", "https://afk.example.org"] {
            assert!(tunnelled.admits_origin(origin, "127.0.0.1:4321"), "{origin}");
        }
        for origin in
            ["null", "http://127.0.0.1:3000", "http://afk.example.org", "https://afk.example.org.test"]
        {
            assert!(!tunnelled.admits_origin(origin, "127.0.0.1:4321"), "{origin}");
        }
        assert!(!tunnelled.admits_origin("http://afk.example.org", "afk.example.org"));

        let exposed = Addresses::new("10.0.0.2:80".parse().unwrap(), "desk.example", None).unwrap();
        assert_eq!(exposed.best().as_str(), "http://desk.example/");
        assert!(exposed.admits_host("10.0.0.2") && exposed.admits_host("desk.example"));
        assert!(!exposed.admits_host("other.example"));
    }
}
