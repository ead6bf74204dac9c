//! E-mail, through the user's own SMTP server.

use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::{DELIVERY_TIME, DeliveryError, Notice};

type Smtp = AsyncSmtpTransport<Tokio1Executor>;

/// All that is needed to send, but for the password.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    pub to: String,
    pub from: String,
    pub host: String,
    pub port: u16,
    pub security: Security,
    pub username: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "MailSecurity")]
pub enum Security {
    Tls,
    Starttls,
    None,
}

impl Account {
    /// The error says what is wrong with it.
    pub fn validate(&self) -> Result<(), String> {
        mailbox(&self.to).and(mailbox(&self.from))?;
        let is_local = match Host::parse(&self.host) {
            Ok(Host::Domain(name)) => name == "localhost",
            Ok(Host::Ipv4(address)) => address.is_loopback(),
            Ok(Host::Ipv6(address)) => address.is_loopback(),
            Err(_) => return Err(format!("`{}` is not the name of a server", self.host)),
        };
        if self.port == 0 {
            Err("the port is a number from 1 to 65535".to_owned())
        } else if self.security == Security::None && self.username.is_some() && !is_local {
            Err("a password is only sent over TLS or STARTTLS".to_owned())
        } else {
            Ok(())
        }
    }

    /// `console` is where the reader can reach the hub.
    pub async fn send(
        &self,
        password: Option<&str>,
        notice: &Notice,
        console: &Url,
    ) -> Result<(), DeliveryError> {
        let failed = |error: &dyn std::error::Error| DeliveryError::Failed(format!("{}: {error}", self.host));
        let link = console.join(&notice.url).map_err(|error| failed(&error))?;
        let id = notice.tag.replace(|c: char| !c.is_ascii_alphanumeric(), ".");
        let message = Message::builder()
            .from(mailbox(&self.from).map_err(DeliveryError::Failed)?)
            .to(mailbox(&self.to).map_err(DeliveryError::Failed)?)
            .subject(&notice.title)
            .message_id(Some(format!("<{id}@afk.invalid>")))
            .header(ContentType::TEXT_PLAIN)
            .body(format!("{}\n\n{link}\n", notice.body))
            .map_err(|error| failed(&error))?;

        let host = self.host.trim_matches(['[', ']']);
        let server = match self.security {
            Security::Tls => Smtp::relay(host),
            Security::Starttls => Smtp::starttls_relay(host),
            Security::None => Ok(Smtp::builder_dangerous(host)),
        };
        let mut server = server.map_err(|error| failed(&error))?.port(self.port);
        if let Some(username) = self.username.clone() {
            server = server.credentials(Credentials::new(username, password.unwrap_or_default().to_owned()));
        }
        let sent = tokio::time::timeout(DELIVERY_TIME, server.build::<Tokio1Executor>().send(message)).await;
        sent.map_err(|error| failed(&error))?.map(drop).map_err(|error| failed(&error))
    }
}

fn mailbox(address: &str) -> Result<Mailbox, String> {
    address.parse().map_err(|_| format!("`{address}` is not an e-mail address"))
}
