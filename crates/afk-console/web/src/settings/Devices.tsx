// Settings › Devices: the browsers that are signed in, and pairing another.

import { useMutation, useQuery } from "@tanstack/react-query";
import { Monitor, QrCode, Smartphone } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { api, unwrap } from "../api/client";
import type { Device, Pairing } from "../api/types";
import { signOut } from "../auth/signIn";
import { Age } from "../ui/Age";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Loaded } from "../ui/Page";
import { toast } from "../ui/toast";
import { Group, Row, Rows } from "./layout";
import { PairingDialog } from "./PairingDialog";
import { RevokeButton } from "./RevokeButton";
import { settingsChanged } from "./saved";

/** The hub sends no hint when a device signs in, so the list is polled while a code is on show. */
const POLL_MS = 1500;

export function Devices(): ReactNode {
  const [offer, setOffer] = useState<{ pairing: Pairing; known: Device[] } | null>(null);
  const devices = useQuery({
    queryKey: ["settings", "devices"],
    queryFn: async () => (await unwrap(api.GET("/devices"))).items,
    staleTime: 0,
    refetchInterval: offer ? POLL_MS : false,
  });
  const pair = useMutation({
    mutationFn: () => unwrap(api.POST("/pairings")),
    onSuccess: (pairing) => setOffer({ pairing, known: devices.data ?? [] }),
  });

  const newcomer = offer && devices.data?.find(({ id }) => !offer.known.some((device) => device.id === id));
  useEffect(() => {
    if (!newcomer) return;
    toast(`${newcomer.name} is paired.`);
    setOffer(null);
  }, [newcomer]);

  const action = (
    <Button variant="primary" icon={QrCode} isBusy={pair.isPending} onClick={() => pair.mutate()}>
      Pair a device
    </Button>
  );

  return (
    <Loaded query={devices} what="devices">
      {(all) => (
        <Group title="Signed in" action={action}>
          <Rows>
            {all.map((device) => (
              <DeviceRow key={device.id} device={device} />
            ))}
          </Rows>
          {offer && (
            <PairingDialog pairing={offer.pairing} onRenew={() => pair.mutate()} onClose={() => setOffer(null)} />
          )}
        </Group>
      )}
    </Loaded>
  );
}

function DeviceRow({ device }: { device: Device }): ReactNode {
  async function revoke(): Promise<void> {
    await unwrap(api.DELETE("/devices/{id}", { params: { path: { id: device.id } } }));
    await settingsChanged(`${device.name} is signed out.`);
  }

  const detail = (
    <>
      Signed in <Age of={device.createdAt} /> · used <Age of={device.usedAt} />
      {device.hasPush && " · gets push"}
    </>
  );

  return (
    <Row
      icon={/iPhone|iPad|iOS|Android/.test(device.name) ? Smartphone : Monitor}
      title={device.name}
      badge={device.isCurrent && <Badge tone="accent">This one</Badge>}
      detail={detail}
    >
      <RevokeButton
        action="Sign out"
        name={device.isCurrent ? "this device" : device.name}
        consequence="It loses access at once, and needs a new code to come back."
        revoke={device.isCurrent ? signOut : revoke}
      />
    </Row>
  );
}
