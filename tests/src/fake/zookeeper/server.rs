//! The part of ZooKeeper's wire protocol that the controller uses.

use std::io::Result;

use bytes::{Buf, BufMut};
use solrcloud_core::support::json::digest;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::{ADMIN, Error, READ, Zookeeper};
use crate::fake::world::{Shared, TICK};

const DELETE: i32 = 2;
const EXISTS: i32 = 3;
const GET_DATA: i32 = 4;
const GET_ACL: i32 = 6;
const SET_ACL: i32 = 7;
const GET_CHILDREN: i32 = 8;
const AUTH: i32 = 100;
const ADD_WATCH: i32 = 106;
/// Nobody here reads the versions and times of a znode.
const STAT: [u8; 68] = [0; 68];

#[derive(Default)]
struct Session {
    login: Option<String>,
    /// How many creations it has been told of, if it watches the tree.
    seen: Option<usize>,
}

pub async fn serve(world: Shared, stream: TcpStream) -> Result<()> {
    let is_reachable = || {
        let zookeeper = &world.lock().zookeeper;
        zookeeper.is_up && !zookeeper.is_cut_off
    };
    stream.set_nodelay(true)?;
    let (mut stream, mut session) = (BufReader::new(stream), Session::default());
    if !is_reachable() {
        return Ok(());
    }
    if stream.fill_buf().await?.starts_with(b"srvr") {
        return stream.write_all(b"Mode: standalone\n").await;
    }
    receive(&mut stream).await?;
    let mut accepted = Vec::new();
    accepted.put_i32(0);
    accepted.put_i32(6000);
    accepted.put_i64(fastrand::i64(1..));
    put_bytes(&mut accepted, &[0; 16]);
    accepted.put_u8(0);
    send(&mut stream, &accepted).await?;
    while is_reachable() {
        if tokio::time::timeout(TICK, stream.fill_buf()).await.is_ok() {
            let request = receive(&mut stream).await?;
            let reply = session.answer(&mut world.lock().zookeeper, &request);
            send(&mut stream, &reply).await?;
        }
        let events = session.events(&world.lock().zookeeper);
        for event in events {
            send(&mut stream, &event).await?;
        }
    }
    Ok(())
}

async fn receive(stream: &mut BufReader<TcpStream>) -> Result<Vec<u8>> {
    let mut frame = vec![0; stream.read_u32().await? as usize];
    stream.read_exact(&mut frame).await.map(|_| frame)
}

async fn send(stream: &mut BufReader<TcpStream>, frame: &[u8]) -> Result<()> {
    let mut whole = Vec::new();
    put_bytes(&mut whole, frame);
    stream.write_all(&whole).await
}

fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    out.put_i32(bytes.len() as i32);
    out.put_slice(bytes);
}

fn get_text(input: &mut &[u8]) -> String {
    let length = input.get_i32() as usize;
    String::from_utf8(input.copy_to_bytes(length).into()).unwrap()
}

fn header(id: i32, error: i32) -> Vec<u8> {
    [&id.to_be_bytes()[..], &1_i64.to_be_bytes(), &error.to_be_bytes()].concat()
}

impl Session {
    fn answer(&mut self, zookeeper: &mut Zookeeper, mut request: &[u8]) -> Vec<u8> {
        let (id, operation) = (request.get_i32(), request.get_i32());
        match self.perform(zookeeper, operation, &mut request) {
            Ok(body) => [header(id, 0), body].concat(),
            Err(error) => header(id, error as i32),
        }
    }

    fn perform(
        &mut self,
        zookeeper: &mut Zookeeper,
        operation: i32,
        input: &mut &[u8],
    ) -> std::result::Result<Vec<u8>, Error> {
        let (login, mut out) = (self.login.as_deref(), Vec::new());
        match operation {
            AUTH => {
                let (_kind, _scheme) = (input.get_i32(), get_text(input));
                self.login = Some(get_text(input));
            }
            ADD_WATCH => {
                self.seen = Some(zookeeper.created.len());
                out.put_i32(0);
            }
            DELETE => zookeeper.delete(login, &get_text(input))?,
            EXISTS => {
                const SESSION: std::ops::Range<usize> = 44..52;
                let (znode, mut stat) = (zookeeper.znodes.get(&get_text(input)).ok_or(Error::NoNode)?, STAT);
                stat[SESSION]
                    .copy_from_slice(&digest(znode.owner.clone().unwrap_or_default()).as_bytes()[..SESSION.len()]);
                out.put_slice(&stat);
            }
            GET_DATA => {
                put_bytes(&mut out, &zookeeper.access(login, &get_text(input), READ)?.data);
                out.put_slice(&STAT);
            }
            GET_CHILDREN => {
                let path = get_text(input);
                zookeeper.access(login, &path, READ)?;
                let children = zookeeper.children(&path);
                out.put_i32(children.len() as i32);
                children.iter().for_each(|child| put_bytes(&mut out, child.as_bytes()));
            }
            GET_ACL => {
                let acl = &zookeeper.access(login, &get_text(input), READ | ADMIN)?.acl;
                out.put_i32(acl.len() as i32);
                for (permissions, id) in acl {
                    out.put_i32(*permissions);
                    id.splitn(2, ':').for_each(|part| put_bytes(&mut out, part.as_bytes()));
                }
                out.put_slice(&STAT);
            }
            SET_ACL => {
                let znode = zookeeper.access(login, &get_text(input), ADMIN)?;
                let count = input.get_i32();
                znode.acl =
                    (0..count).map(|_| (input.get_i32(), format!("{}:{}", get_text(input), get_text(input)))).collect();
                out.put_slice(&STAT);
            }
            // A ping, or the end of the session or of a watch.
            _ => {}
        }
        Ok(out)
    }

    fn events(&mut self, zookeeper: &Zookeeper) -> Vec<Vec<u8>> {
        const NODE_CREATED: i32 = 1;
        const CONNECTED: i32 = 3;
        let Some(seen) = self.seen.as_mut() else { return Vec::new() };
        let event = |path: &String| {
            let mut event = header(-1, 0);
            event.put_i32(NODE_CREATED);
            event.put_i32(CONNECTED);
            put_bytes(&mut event, path.as_bytes());
            event
        };
        zookeeper.created.iter().skip(std::mem::replace(seen, zookeeper.created.len())).map(event).collect()
    }
}
