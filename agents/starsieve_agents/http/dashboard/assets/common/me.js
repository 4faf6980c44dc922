// Who is signed in. The server enforces roles; the pages only leave out what it would refuse.

export const me = { name: null, role: null };

export const isAdmin = () => me.role === "admin";
export const mayWrite = () => isAdmin() || me.role === "member";
export const mayChange = ({ owner }) => isAdmin() || (mayWrite() && owner?.toLowerCase() === me.name?.toLowerCase());
